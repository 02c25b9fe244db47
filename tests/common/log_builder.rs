//! Writes small logs in the layout of Node 22.

use std::ops::Range;

use v8prof::Store;

pub struct LogBuilder {
    pub text: String,
    time_us: u64,
    interval_us: u64,
}

impl LogBuilder {
    pub fn new() -> Self {
        Self::with_interval(1000)
    }

    /// Each tick comes this long after the last.
    pub fn with_interval(interval_us: u64) -> Self {
        Self {
            text: format!("v8-version,12,4,254,21,-node.56,0\nprofiler,begin,{interval_us}\n"),
            time_us: 0,
            interval_us,
        }
    }

    /// Any record; `{time}` stands for the current time.
    pub fn line(mut self, line: &str) -> Self {
        self.text += &line.replace("{time}", &self.time_us.to_string());
        self.text.push('\n');
        self
    }

    /// Bytecode of a function at line 1 of /app/main.js.
    pub fn code(self, name: &str, extent: Range<u64>) -> Self {
        self.function(&format!("{name} /app/main.js:1:10"), extent, "~")
    }

    /// `field` is `NAME SCRIPT:LINE:COLUMN`, and `marker` the tier's.
    pub fn function(self, field: &str, extent: Range<u64>, marker: &str) -> Self {
        let (kind, size) = (if matches!(marker, "~" | "") { 9 } else { 12 }, extent.end - extent.start);
        self.line(&format!(
            "code-creation,JS,{kind},{{time}},{:#x},{size},{field},{:#x},{marker}",
            extent.start,
            Self::sfi(field)
        ))
    }

    /// The address that `function` gives this function's SharedFunctionInfo.
    pub fn sfi(field: &str) -> u64 {
        field.bytes().fold(7u64, |hash, byte| hash.wrapping_mul(131).wrapping_add(byte.into())) >> 16 << 3 | 8
    }

    pub fn builtin(self, name: &str, extent: Range<u64>) -> Self {
        self.line(&format!("code-creation,Builtin,2,{{time}},{:#x},{},{name}", extent.start, extent.end - extent.start))
    }

    pub fn tick(self, pc: u64) -> Self {
        self.ticks(1, 0, &[pc])
    }

    /// `stack` is the pc, then the callers from the inside out.
    pub fn ticks(mut self, count: usize, state: u8, stack: &[u64]) -> Self {
        let frames: String = stack[1..].iter().map(|address| format!(",{address:#x}")).collect();
        for _ in 0..count {
            self.time_us += self.interval_us;
            self = self.line(&format!("tick,{:#x},{{time}},0,0x0,{state}{frames}", stack[0]));
        }
        self
    }

    pub fn mark(self, label: &str) -> Self {
        self.line(&format!("mark,\"{label}\",{{time}}"))
    }

    pub fn import(&self) -> Store {
        super::import(&self.text)
    }
}
