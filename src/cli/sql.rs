//! `sql`.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::Args;
use v8prof::output::text::{printable, width};
use v8prof::{Error, Store, Value};

use super::args::OutputArgs;
use super::exit::usage;
use super::{prompt, screen};

/// Run your own SQL, read-only; with no query, open a prompt
#[derive(Args)]
#[command(
    after_help = "Example:\n  v8prof sql 'SELECT name, own_ticks FROM function_ticks WHERE run_id = :run' -p run 1"
)]
pub struct Sql {
    /// One SELECT; `v8prof schema` describes the tables and views
    query: Option<String>,
    /// Read the query from a file
    #[arg(short, long, value_name = "FILE", conflicts_with = "query")]
    file: Option<PathBuf>,
    /// Bind :NAME to a value, as a number if it is written like one
    #[arg(short, long = "param", num_args = 2, value_names = ["NAME", "VALUE"], allow_hyphen_values = true)]
    parameters: Vec<String>,
    /// Taken only to say what to do instead
    #[arg(long, hide = true)]
    run: Option<String>,
    #[command(flatten)]
    output: OutputArgs,
}

/// A whole number with leading zeros, such as `007`, stays text.
fn typed(text: &str) -> Value<'_> {
    let integer = text.parse::<i64>().ok().filter(|number| number.to_string() == text).map(Value::from);
    let real = text.parse::<f64>().ok().filter(|number| number.is_finite() && text.contains('.')).map(Value::from);
    integer.or(real).unwrap_or(text.into())
}

fn read_text(reader: impl Read) -> std::io::Result<String> {
    std::io::read_to_string(encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(reader))
}

impl Sql {
    pub fn run(self, db: &Path) -> Result<()> {
        if self.run.is_some() {
            return Err(usage("--run cannot apply to sql; choose in the query, as in `WHERE run_id = 1`"));
        }
        let mut store = super::open(db)?;
        let query = match (&self.query, &self.file) {
            (Some(query), _) => query.clone(),
            (_, Some(file)) => std::fs::File::open(file)
                .and_then(read_text)
                .with_context(|| format!("cannot read {}", file.display()))?,
            _ if std::io::stdin().is_terminal() => return prompt::run(|query| self.execute(&mut store, db, query)),
            _ => {
                return self.execute_script(&mut store, db, &read_text(std::io::stdin()).context("cannot read stdin")?);
            }
        };
        self.execute(&mut store, db, &query)
    }

    /// Piped input may hold several statements, as if typed at the prompt.
    fn execute_script(&self, store: &mut Store, db: &Path, script: &str) -> Result<()> {
        if self.output.output.is_some() {
            return self.execute(store, db, script);
        }
        prompt::statements(script).0.iter().try_for_each(|statement| self.execute(store, db, statement))
    }

    fn execute(&self, store: &mut Store, db: &Path, query: &str) -> Result<()> {
        let parameters: Vec<_> = self.parameters.chunks_exact(2).map(|pair| (&*pair[0], typed(&pair[1]))).collect();
        let inputs: Vec<&Path> = [db].into_iter().chain(self.file.as_deref()).collect();
        self.output.write(&inputs, |sink| match store.query(query, &parameters, sink) {
            Err(Error::Query { message, offset: Some(offset) }) => Err(point_at(query, offset, &message)),
            Err(Error::Query { message, .. }) if message.starts_with("no such table") => {
                Err(anyhow!("{message}; `v8prof schema` lists the tables and views"))
            }
            other => Ok(other?),
        })
    }
}

fn point_at(query: &str, offset: usize, message: &str) -> anyhow::Error {
    let (before, after) = query.split_at(query.floor_char_boundary(offset));
    let lead = before.rsplit('\n').next().unwrap_or_default().replace('\t', " ");
    screen::tell(format!("{lead}{}", after.lines().next().unwrap_or_default().replace('\t', " ")));
    screen::tell(format!("{}^", " ".repeat(width(&printable(&lead)))));
    anyhow!("{message} (line {}, column {})", before.split('\n').count(), lead.chars().count() + 1)
}
