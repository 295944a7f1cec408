//! Finds the repeated substrings that are worth replacing by one character each.

use fastrand::Rng;

/// Longer repeats are found in pieces.
const MAX_PHRASE: usize = 400;

pub struct Costs<'a> {
    /// Of writing a character inside the literal.
    pub character: &'a dyn Fn(char) -> usize,
    /// Of each use of a phrase.
    pub reference: usize,
    /// Of a phrase's entry, beyond its text.
    pub entry: usize,
}

/// The phrase that saves most, if any saves something. It holds none of `barriers`. With an `rng`, one
/// that saves nearly as much may be taken.
pub fn best_phrase(
    text: &str,
    barriers: &[char],
    costs: &Costs,
    mut rng: Option<&mut Rng>,
) -> Option<String> {
    let chars: Vec<char> = text.chars().collect();
    let mut cost_before = vec![0];
    for &character in &chars {
        cost_before.push(cost_before[cost_before.len() - 1] + (costs.character)(character));
    }
    let mut suffixes: Vec<(&[char], usize)> = Vec::with_capacity(chars.len());
    let mut end = chars.len();
    for at in (0..chars.len()).rev() {
        if barriers.contains(&chars[at]) {
            end = at;
        }
        suffixes.push((&chars[at..end.min(at + MAX_PHRASE)], at));
    }
    suffixes.sort_unstable();

    let mut best = (0, &chars[..0]);
    let mut consider = |group: &[(&[char], usize)], len: usize| {
        let at = group[0].1;
        let luck = rng.as_mut().map_or(16, |rng| rng.u32(12..=16) as usize);
        let merit = |len: usize, uses: usize| {
            let cost = cost_before[at + len] - cost_before[at];
            (uses * cost).saturating_sub(uses * costs.reference + cost + costs.entry) * luck
        };
        if merit(len, group.len()) <= best.0 {
            return;
        }
        let mut places: Vec<usize> = group.iter().map(|suffix| suffix.1).collect();
        places.sort_unstable();
        // A phrase that overlaps itself may do better cut to its period.
        let period = places
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .min()
            .unwrap_or(len);
        for len in [len, period.min(len)] {
            let merit = merit(len, disjoint_uses(&places, len));
            if merit > best.0 {
                best = (merit, &chars[at..at + len]);
            }
        }
    };
    // Runs of sorted suffixes that share a prefix: its length, and where the run starts.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for end in 1..=suffixes.len() {
        let next = suffixes.get(end).map_or(&[][..], |suffix| suffix.0);
        let shared = next
            .iter()
            .zip(suffixes[end - 1].0)
            .take_while(|(a, b)| a == b)
            .count();
        let mut start = end - 1;
        while let Some((len, from)) = open.pop_if(|run| run.0 > shared) {
            consider(&suffixes[from..end], len);
            start = from;
        }
        if shared > open.last().map_or(0, |run| run.0) {
            open.push((shared, start));
        }
    }
    (best.0 > 0).then(|| best.1.iter().collect())
}

fn disjoint_uses(sorted_places: &[usize], len: usize) -> usize {
    let mut free_from = 0;
    let is_clear = |&&at: &&usize| {
        let is_clear = at >= free_from;
        free_from = if is_clear { at + len } else { free_from };
        is_clear
    };
    sorted_places.iter().filter(is_clear).count()
}
