//! Builds the call tree: restores inlined frames, and decides each tick's innermost frame and line.

use super::Names;
use super::names::SourceFrame;
use crate::error::Result;
use crate::import::draft::{Outlet, TickRow};
use crate::import::replay::{LoggedTick, Sampled, Site};
use crate::import::rows::Lines;
use crate::model::{Category, FrameId, FunctionId, Id, LineId, NoteKind, SiteId, StackId, Tier, VmState};
use crate::samples::{Forest, Frame, Frames, Sample, Samples};

/// A caller's address is a return address, so the same site can mean another source position.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Leaf,
    Caller,
}

/// The frames that one site stands for: a range of `Builder::expanded`, outermost first.
#[derive(Clone, Copy)]
struct Expansion {
    first: u32,
    count: u16,
    is_js: bool,
}

/// A stack under construction.
#[derive(Clone, Copy, Default)]
struct Top {
    node: Option<StackId>,
    /// The site of the last frame.
    site: Option<SiteId>,
    innermost_js: Option<(SiteId, Role)>,
}

struct Builder<'a> {
    names: &'a mut Names,
    sites: &'a Vec<Site>,
    native: &'a Vec<Option<FunctionId>>,
    tree: Forest<FrameId>,
    frames: Frames,
    lines: Lines,
    expanded: Vec<FrameId>,
    /// Both by site and role.
    expansions: Vec<[Option<Expansion>; 2]>,
    site_lines: Vec<[Option<Option<LineId>>; 2]>,
    /// Node's `spawnSync`, which blocks for as long as the child runs.
    spawn_sync: Vec<FunctionId>,
    collector: Option<FunctionId>,
    /// By site.
    callees: Vec<Option<FunctionId>>,
}

pub(super) fn build(
    sampled: Sampled,
    native: &Vec<Option<FunctionId>>,
    callees: Vec<Option<FunctionId>>,
    names: &mut Names,
    outlet: &mut Outlet,
) -> Result<(Samples, Lines)> {
    // Moved out whole, so that the replay's look-up tables are freed now.
    let Sampled { sites, ticks: logged, added_frames, .. } = { sampled };
    let mut builder = Builder {
        spawn_sync: spawn_sync_functions(names),
        callees,
        names,
        sites: &sites,
        native,
        tree: Forest::default(),
        lines: Lines::default(),
        frames: Frames::default(),
        expanded: Vec::new(),
        expansions: vec![[None; 2]; sites.len()],
        site_lines: vec![[None; 2]; sites.len()],
        collector: None,
    };
    let mut added_frames = added_frames.into_iter();
    // The stack after each logged frame, behind an empty one.
    let mut path = vec![Top::default()];
    let resolve = |tick: LoggedTick| {
        let mut top = Top::default();
        if let Some((kept, added)) = tick.frames {
            path.truncate(usize::from(kept) + 1);
            top = path[usize::from(kept)];
            for site in added_frames.by_ref().take(added.into()) {
                top = builder.push(top, site, Role::Caller);
                path.push(top);
            }
        }
        let state = builder.names.dialect.vm_state(tick.state);
        if state == VmState::Unknown {
            builder.names.notes.count(NoteKind::UnknownState, None);
        }
        let (stack, js, hidden) = builder.finish(top, tick.leaf, tick.callback, tick.top_of_stack, state);
        let line = js.and_then(|(site, role)| builder.line(site, role));
        let sample = Sample { time_us: tick.time_us, stack, line, segment: tick.segment, state };
        outlet.add(TickRow { sample, pc: Some(tick.pc), pc_function: hidden }, &builder.tree.nodes, &builder.frames)?;
        Ok(sample)
    };
    // Collecting reuses the logged ticks' memory.
    let ticks = logged.into_iter().map(resolve).collect::<Result<_>>()?;
    let categories = builder.names.functions.categories();
    Ok((
        Samples { nodes: builder.tree.nodes, frames: builder.frames, ticks, categories, labels: Vec::new() },
        builder.lines,
    ))
}

fn spawn_sync_functions(names: &Names) -> Vec<FunctionId> {
    let functions = names.functions.rows.iter().enumerate().filter(|(_, function)| function.name == "spawnSync");
    let in_node = functions.filter(|(_, function)| {
        function.logged_script.is_some_and(|script| names.scripts.rows[script].package == "(node)")
    });
    in_node.map(|(index, _)| FunctionId::at(index)).collect()
}

impl Builder<'_> {
    #[inline]
    fn push(&mut self, mut top: Top, site: SiteId, role: Role) -> Top {
        let expansion = self.expansions[site][role as usize].unwrap_or_else(|| self.expand(site, role));
        for frame in &self.expanded[expansion.first as usize..][..expansion.count.into()] {
            top.node = Some(self.tree.child(top.node, *frame));
        }
        top.site = Some(site);
        if expansion.is_js {
            top.innermost_js = Some((site, role));
        }
        top
    }

    fn source_frames(&mut self, site: SiteId, role: Role) -> Vec<SourceFrame> {
        let Site { code, at } = self.sites[site];
        code.map_or_else(Vec::new, |code| self.names.frames_at(code, at, role == Role::Caller))
    }

    #[cold]
    fn expand(&mut self, site: SiteId, role: Role) -> Expansion {
        let first = self.expanded.len();
        let code = self.sites[site].code;
        if let Some(id) = code {
            self.expanded.push(self.frames.intern(Frame {
                function: self.names.code.rows[id].function,
                code,
                inlined: false,
            }));
            if !self.names.code.details[id].inlined.is_empty() || self.names.code.rows[id].attempt.is_some() {
                let inlined = self.source_frames(site, role).into_iter().rev().skip(1).filter_map(|frame| frame.0);
                let frames =
                    inlined.map(|function| Frame { function: self.names.merged[function], code, inlined: true });
                self.expanded.extend(frames.map(|frame| self.frames.intern(frame)));
            }
        } else if let Some(function) = self.native[site] {
            self.expanded.push(self.frames.intern(Frame::without_code(function)));
        } else {
            self.names.notes.count(NoteKind::UnknownFrame, None);
        }
        let is_js = code.is_some_and(|code| self.names.category(code) == Category::Js);
        let expansion = Expansion { first: first as u32, count: (self.expanded.len() - first) as u16, is_js };
        self.expansions[site][role as usize] = Some(expansion);
        expansion
    }

    fn line(&mut self, site: SiteId, role: Role) -> Option<LineId> {
        if let Some(line) = self.site_lines[site][role as usize] {
            return line;
        }
        let innermost =
            self.source_frames(site, role).into_iter().find_map(|(function, offset)| Some((function?, offset)));
        let line = innermost.and_then(|(function, offset)| {
            let place = self.names.place(function, offset?)?;
            self.lines.intern(self.names.merged[function], place)
        });
        self.site_lines[site][role as usize] = Some(line);
        line
    }

    fn function_at(&self, site: SiteId) -> Option<FunctionId> {
        self.sites[site].code.map(|code| self.names.code.rows[code].function).or(self.native[site])
    }

    fn is_js(&self, site: SiteId) -> bool {
        self.sites[site].code.is_some_and(|code| self.names.category(code) == Category::Js)
    }

    fn child(&mut self, top: Top, function: FunctionId) -> StackId {
        self.tree.child(top.node, self.frames.intern(Frame::without_code(function)))
    }

    /// Adds what is above the logged frames. Returns the stack, the site whose line the tick
    /// counts for, and the function at the pc if the stack leaves it out.
    fn finish(
        &mut self,
        mut top: Top,
        mut leaf: SiteId,
        callback: Option<SiteId>,
        top_of_stack: Option<SiteId>,
        state: VmState,
    ) -> (StackId, Option<(SiteId, Role)>, Option<FunctionId>) {
        if state == VmState::Gc {
            let functions = &mut self.names.functions;
            let collector = *self.collector.get_or_insert_with(|| functions.named(Category::Gc, "(garbage collector)"));
            return (self.child(Top::default(), collector), None, self.function_at(leaf));
        }
        if let Some(caller) = top_of_stack.filter(|site| self.is_js(*site)) {
            top = self.push(top, caller, Role::Caller);
        }
        if let Some(callback) = callback {
            // As in V8's own processor, the callback is believed over a pc in logged code.
            if self.native[leaf].is_none() {
                leaf = callback;
            } else if self.function_at(callback).is_some_and(|function| Some(function) != self.native[leaf]) {
                top = self.push(top, callback, Role::Leaf);
            }
        }

        let function = self.function_at(leaf);
        let category = function.map_or(Category::Unknown, |function| self.names.functions.rows[function].category);
        if let Some(function) = function.filter(|_| category == Category::Wait) {
            return (self.child(top, function), None, None);
        }
        if let Some(name) = self.waiting(top, function, category, state) {
            let waiting = self.names.functions.named(Category::Wait, name);
            return (self.child(top, waiting), None, function);
        }
        let tier = self.sites[leaf].code.map(|code| self.names.code.rows[code].tier);
        if let Some(interpreted) = top.node.filter(|_| tier == Some(Tier::Handler)) {
            return (interpreted, top.innermost_js, function);
        }
        // Which of its code objects was running, and at what line, is not known.
        if let Some(skipped) = top.site.filter(|_| tier == Some(Tier::Builtin)).and_then(|site| self.callees[site]) {
            top = Top { node: Some(self.child(top, skipped)), ..Top::default() };
        }
        let pushed = function.map(|_| self.push(top, leaf, Role::Leaf));
        match pushed.and_then(|top| top.node.map(|node| (node, top.innermost_js))) {
            Some((node, js)) => (node, js, None),
            None => {
                let unknown = self.names.functions.named(Category::Unknown, "(unknown)");
                (self.child(top, unknown), top.innermost_js, None)
            }
        }
    }

    /// What to call a tick that is waiting, although the code at its pc does not say so.
    fn waiting(&self, top: Top, leaf: Option<FunctionId>, category: Category, state: VmState) -> Option<&'static str> {
        if state.is_waiting() && category != Category::Js {
            return Some(if state == VmState::AtomicsWait { "(Atomics.wait)" } else { "(idle)" });
        }
        let is_native = matches!(category, Category::Native | Category::Library | Category::Unknown);
        // Up to Node 12 no state tells of these two, and a stripped libc does not either.
        if is_native && self.names.dialect.has_bare_core_modules() {
            let name = |function: FunctionId| &*self.names.functions.rows[function].name;
            match top.node.map(|node| name(self.frames[self.tree.nodes[node].frame].function)) {
                Some("v8::internal::Builtin_AtomicsWait") => return Some("(Atomics.wait)"),
                // Node 8's event loop polls through `syscall`.
                None if state == VmState::External && leaf.map(name) == Some("syscall") => return Some("(idle)"),
                _ => {}
            }
        }
        let caller = self.function_at(top.innermost_js.filter(|_| is_native)?.0)?;
        (self.spawn_sync.contains(&caller) && matches!(state, VmState::Js | VmState::External))
            .then_some("(child process)")
    }
}
