//! Names the sampled addresses that lie in no logged code.

use std::path::PathBuf;

use foldhash::HashMap;

use super::Names;
use crate::import::replay::{LoggedCode, Site};
use crate::import::rows::Function;
use crate::local_file::base_name;
use crate::model::{Category, CodeId, FunctionId, Id, NoteKind, Tier};
use crate::symbols::{self, Library, Request, Symbol};

/// Enough to tell two builds apart, without reading every builtin's symbol.
const BUILTINS_CHECKED: usize = 16;

/// Calls in which a thread sleeps, on Linux, macOS and Windows.
const BLOCKING_CALLS: &str = "epoll_wait epoll_pwait epoll_pwait2 poll ppoll select pselect kevent kevent64 \
    nanosleep clock_nanosleep usleep sleep pause sigsuspend waitpid wait4 waitid \
    pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait pthread_join sem_wait sem_timedwait \
    futex_wait futex_abstimed_wait_common futex_abstimed_wait_common64 lll_lock_wait \
    psynch_cvwait semwait_signal ulock_wait semaphore_wait_trap mach_msg_trap mach_msg2_trap \
    WaitForSingleObject WaitForMultipleObjects WaitForAlertByThreadId RemoveIoCompletion RemoveIoCompletionEx \
    DelayExecution";

fn is_blocking(name: &str) -> bool {
    let name = name.trim_start_matches("__GI_").trim_start_matches('_');
    let name = name.strip_prefix("Nt").or_else(|| name.strip_prefix("Zw")).unwrap_or(name);
    !name.contains(':') && BLOCKING_CALLS.split(' ').any(|call| call == name)
}

/// The sampled addresses in one library.
pub(super) struct Hits {
    library: Library,
    /// Sorted, each with the index of its site.
    sites: Vec<(u64, usize)>,
    builtins: Vec<(u64, String)>,
}

type Symbols = Result<Vec<Option<Symbol>>, String>;

pub(super) fn hits(sites: &[Site], mut libraries: Vec<Library>, code: &LoggedCode) -> Vec<Hits> {
    let unnamed = sites.iter().enumerate().filter(|(_, site)| site.code.is_none());
    let mut unnamed: Vec<(u64, usize)> = unnamed.map(|(index, site)| (site.at, index)).collect();
    unnamed.sort_unstable();
    libraries.sort_by_key(|library| library.start);
    let hits = libraries.into_iter().filter_map(|library| {
        let inside = &unnamed[unnamed.partition_point(|site| site.0 < library.start)..];
        let inside = &inside[..inside.partition_point(|site| site.0 < library.end)];
        (!inside.is_empty()).then(|| Hits { sites: inside.to_vec(), builtins: some_builtins(&library, code), library })
    });
    hits.collect()
}

fn some_builtins(library: &Library, code: &LoggedCode) -> Vec<(u64, String)> {
    let inside = code.rows.iter().zip(&code.details);
    let inside =
        inside.filter(|(row, _)| row.tier == Tier::Builtin && (library.start..library.end).contains(&row.address));
    let checked = inside.clone().step_by(inside.count() / BUILTINS_CHECKED + 1);
    checked
        .map(|(row, detail)| (row.address, String::from_utf8_lossy(&code.functions[detail.function].field).into()))
        .collect()
}

impl Hits {
    pub fn look_up(&self, folders: &[PathBuf]) -> Symbols {
        let addresses: Vec<u64> = self.sites.iter().map(|site| site.0).collect();
        symbols::resolve(&Request { library: &self.library, addresses: &addresses, builtins: &self.builtins, folders })
    }
}

/// Returns each site's native function. A site whose symbol is a logged builtin gets that code.
pub(super) fn resolve(
    sites: &mut [Site],
    libraries: impl Iterator<Item = (Hits, Symbols)>,
    names: &mut Names,
) -> Vec<Option<FunctionId>> {
    let builtins = builtins_by_symbol(names);
    let mut functions = vec![None; sites.len()];
    for (Hits { library, sites: inside, .. }, symbols) in libraries {
        let symbols = symbols.unwrap_or_else(|cause| {
            // `[vdso]` and anonymous mappings are no files that anyone could supply.
            if base_name(&library.path) != library.path {
                names.notes.detail(NoteKind::SymbolsMissing, format!("{} ({cause})", library.path));
            }
            vec![None; inside.len()]
        });
        let mut last: Option<(Option<Symbol>, FunctionId)> = None;
        for (symbol, (_, index)) in symbols.into_iter().zip(inside) {
            // Node 12 and 22 run builtins at other addresses than they log.
            let builtin = symbol.as_ref().and_then(|symbol| builtins.get(symbol.name.strip_prefix("Builtins_")?));
            if let Some(code) = builtin {
                sites[index] = Site { code: Some(*code), at: 0 };
                continue;
            }
            last.take_if(|(other, _)| *other != symbol);
            let new = || (symbol.clone(), names.functions.intern(native_function(symbol.as_ref(), &library)));
            functions[index] = Some(last.get_or_insert_with(new).1);
        }
    }
    functions
}

fn builtins_by_symbol(names: &Names) -> HashMap<String, CodeId> {
    let code = names.code.rows.iter().enumerate();
    let symbols = code.filter_map(|(index, code)| {
        let name = &names.functions.rows[code.function].name;
        let symbol = match code.tier {
            Tier::Builtin => name.clone(),
            Tier::Handler => name.replace('.', "") + "Handler",
            _ => return None,
        };
        Some((symbol, CodeId::at(index)))
    });
    symbols.collect()
}

fn native_function(symbol: Option<&Symbol>, library: &Library) -> Function {
    let function = match symbol {
        Some(symbol) if is_blocking(&symbol.name) || *symbol.name == *symbols::futex::NAME => {
            Function::new(Category::Wait, &symbol.name)
        }
        Some(symbol) => Function::new(Category::Native, &symbol.name),
        None => Function::new(Category::Library, base_name(&library.path)),
    };
    Function {
        library: Some(library.path.clone()),
        symbol: symbol.and_then(|symbol| symbol.mangled.as_deref()).map(String::from),
        ..function
    }
}
