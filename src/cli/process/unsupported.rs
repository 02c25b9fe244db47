//! The flags of `node --prof-process` that `process` refuses, and what to do instead.

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, Error, FromArgMatches};

const ADVICE: [(&[&str], &str); 5] = [
    (
        &["linux", "mac", "windows", "nm", "objdump", "readelf", "use-bigint-addresses"],
        "leave it out, since v8prof reads the binaries itself",
    ),
    (&["target", "apk-embedded-library"], "name the folder with the binaries with --symbols DIR"),
    (&["source-map"], "use `v8prof import`, which follows source maps"),
    (&["timed-range", "pairwise-timed-range"], "use --range, or marks and `v8prof report --segment LABEL`"),
    (
        &[
            "separate-ic",
            "separate-bytecodes",
            "separate-builtins",
            "separate-stubs",
            "separate-baseline-handlers",
            "filter-runtime-timer",
            "distortion",
            "serialize-vm-symbols",
        ],
        "it has no equivalent, so leave it out",
    ),
];

/// Parses only if none of the flags is given.
pub struct UnsupportedFlags;

fn flags() -> impl Iterator<Item = (&'static str, &'static str)> {
    ADVICE.into_iter().flat_map(|(flags, advice)| flags.iter().map(move |flag| (*flag, advice)))
}

impl Args for UnsupportedFlags {
    fn augment_args(command: Command) -> Command {
        // With or without a value, so that every spelling gets as far as the advice.
        command.args(
            flags().map(|(flag, _)| Arg::new(flag).long(flag).num_args(0..=1).action(ArgAction::Append).hide(true)),
        )
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for UnsupportedFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        match flags().find(|(flag, _)| matches.contains_id(flag)) {
            Some((flag, advice)) => {
                Err(Error::raw(ErrorKind::UnknownArgument, format!("--{flag} is not supported; {advice}")))
            }
            None => Ok(Self),
        }
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        Self::from_arg_matches(matches).map(drop)
    }
}
