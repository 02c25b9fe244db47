//! What V8's common deopt reasons mean.

/// Parts of a reason, in lower case, and the advice for it. The first match wins.
const ADVICE: &[(&[&str], &str)] = &[
    (&["weak objects"], "The garbage collector freed an object that this code referred to. Nothing needs changing."),
    (&["osr"], "A step between tiers inside a running loop, not a failure. Nothing needs changing."),
    (
        &["insufficient type feedback"],
        "This code had not run yet when the function was optimized. Once per place is normal warm-up; if it goes on, move rare branches into functions of their own.",
    ),
    (
        &["wrong map", "instance migration", "deprecated map", "unknown map", "wrong instance type"],
        "An object of a shape not seen here before arrived. Give objects the same properties in the same order, all in the constructor, and avoid delete.",
    ),
    (
        &["not a smi", "lost precision", "not int32", "minus zero"],
        "The code expected small integers and met a fraction, a large number, -0 or another type. Keep each variable and field to one kind of number.",
    ),
    (
        &["overflow"],
        "Integer arithmetic left the 32-bit range. Use Math.imul or | 0 if it should wrap; otherwise this happens only once.",
    ),
    (
        &["out of bounds", "hole"],
        "An index was past the end of an array or string, or hit a hole. Check the length first, and fill arrays without gaps.",
    ),
    (
        &["wrong call target", "wrong feedback cell", "wrong value"],
        "A call went to another function than the one that was inlined. Create callbacks once, outside the hot path.",
    ),
    (&["wrong name"], "A computed property access met another key than before. Use a Map where keys vary."),
    (&["division by zero"], "An integer division met a zero divisor. Handle that case before dividing."),
    (
        &["not a ", "smi"],
        "A value had another type than ever before at this place. Keep arguments and fields to one type, null and undefined included.",
    ),
    (
        &["depend", "field-", "prototype", "property-cell", "transition", "allocation-site"],
        "Something that the code relied on changed elsewhere: a prototype, a global, or a field's type or constness. Finish setting these up before the hot phase.",
    ),
    (
        &["(unknown)"],
        "The code was invalidated while it was running, and left when control returned to it. The cause lies in what it called.",
    ),
];

/// A sentence or two on what a deopt reason means and what usually helps.
pub(super) fn deopt_advice(reason: &str) -> Option<&'static str> {
    let reason = reason.to_lowercase();
    ADVICE.iter().find(|(parts, _)| parts.iter().any(|part| reason.contains(part))).map(|entry| entry.1)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_common_reasons_have_fitting_advice() {
        for (reason, word) in [
            ("wrong map", "shape"),
            ("not a Smi", "small integers"),
            ("Insufficient type feedback for call", "had not run"),
            ("out of bounds", "index"),
            ("not a String", "another type"),
            ("dependent prototype chain changed", "relied on"),
            ("embedded weak objects cleared", "garbage collector"),
        ] {
            assert!(super::deopt_advice(reason).unwrap().contains(word), "{reason}");
        }
        assert_eq!(super::deopt_advice("yet to come"), None);
    }
}
