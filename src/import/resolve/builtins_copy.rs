//! Node 20 runs a copy of the builtins that it never logs, at the top of the part of the code
//! range that short calls reach.

use crate::import::replay::Site;
use crate::import::rows::Code;
use crate::model::{CodeId, Id, Tier};

/// How far a short call reaches, or the code range if that is smaller, by architecture.
const REACHES: [u64; 5] = [512 << 20, 128 << 20, 256 << 20, 32 << 20, 2 << 30];
const ALIGNMENT: u64 = 256 << 10;
/// Stack walks yield a few stray addresses.
const HITS_PER_STRAY: usize = 200;

/// Gives the unknown sites inside the copy to the builtins, if the samples bear a placement out.
pub(super) fn adopt(sites: &mut [Site], code: &[Code], code_range: u64) -> Option<()> {
    let listed = code.iter().enumerate().filter(|(_, code)| matches!(code.tier, Tier::Builtin | Tier::Handler));
    let mut builtins: Vec<_> = listed.map(|(index, code)| (code.address, code.size, CodeId::at(index))).collect();
    builtins.sort_unstable();
    let (first, last) = (builtins.first()?.0, builtins.last()?);
    let span = last.0.checked_add(last.1)? - first;

    // The end counts as inside, since a call can be a builtin's last instruction.
    let find = |copy: u64, address: u64| {
        let original = address.checked_sub(copy)?.checked_add(first)?;
        let (start, size, id) = builtins[builtins.partition_point(|builtin| builtin.0 <= original).checked_sub(1)?];
        (original - start <= size).then_some(Site { code: Some(id), at: original - start })
    };
    // A wrong placement puts samples into the padding between builtins, and beside the copy.
    let is_borne_out = |copy: &u64| {
        let near = copy.saturating_sub(span)..copy.saturating_add(span.saturating_mul(2));
        let samples = sites.iter().filter(|site| site.code.is_none() && near.contains(&site.at));
        let hits = samples.clone().filter(|site| find(*copy, site.at).is_some()).count();
        hits > 0 && (samples.count() - hits) * HITS_PER_STRAY <= hits
    };
    let place = |reach: &u64| code_range.checked_add(reach.checked_sub(span.checked_next_multiple_of(ALIGNMENT)?)?);
    let copy = REACHES.iter().filter_map(place).find(is_borne_out)?;
    for site in sites.iter_mut().filter(|site| site.code.is_none()) {
        *site = find(copy, site.at).unwrap_or(*site);
    }
    Some(())
}
