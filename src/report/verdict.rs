//! The gate's outcome as a report gives it, and the approval of its violations.

use itertools::Itertools;

use super::redact::Redactor;
use super::{APPROVED, Case, Gate, Plan, Report, Resource, Sentence, Shown, fingerprints, offer};
use crate::analysis::Analysis;
use crate::gate::{self, Allowance, Fingerprint, Gated, Item, Outcome};
use crate::threads;

impl Gate {
    pub(super) fn new(outcome: &Outcome<'_>, analyses: &[Analysis]) -> Self {
        // An allowance is the user's own text, and may name a secret key of any plan.
        let redactor = &Redactor::of(&analyses[0]);
        let mut violations =
            threads::map(outcome.cases.iter().collect(), |judged| case(judged, &analyses[judged.plan]));
        let allowed = violations.extract_if(.., |case| case.reason.is_some()).collect();
        let mut notes = Vec::new();
        for allowance in &outcome.expired {
            notes.push(stale_note(
                allowance,
                &format!("expired on {}", allowance.expires.unwrap_or_default()),
                redactor,
            ));
        }
        for allowance in &outcome.unused {
            notes.push(stale_note(allowance, "is unused: it covers nothing here", redactor));
        }
        Self {
            blocked: outcome.is_blocked,
            trips_on: outcome.triggers.to_vec(),
            violations,
            allowed,
            expired: outcome.expired.iter().map(|allowance| redactor.address(&allowance.address)).collect(),
            unused: outcome.unused.iter().map(|allowance| redactor.address(&allowance.address)).collect(),
            notes,
            ..Self::default()
        }
    }

    /// Lets the violations pass for which there is an excuse.
    pub(super) fn excuse(&mut self, excuse: impl Fn(&Case) -> Option<&'static str>) {
        for case in std::mem::take(&mut self.violations) {
            match excuse(&case).map(|reason| Shown::compose(reason, &[])) {
                None => self.violations.push(case),
                reason => self.allowed.push(Case { reason, allow_flag: None, allow_entry: None, ..case }),
            }
        }
    }

    /// The fingerprint of the violations of each named plan.
    pub fn fingerprints_by_plan(&self) -> Vec<(&str, Fingerprint)> {
        let by_plan = self.violations.iter().filter_map(|case| Some((case.plan.as_deref()?, case))).into_group_map();
        by_plan.into_iter().filter_map(|(plan, cases)| Some((plan, fingerprints::of_violations(cases)?))).collect()
    }
}

impl Report {
    /// Works out whether the gate passes, after anything that bears on it has changed.
    pub(super) fn settle(&mut self) {
        let gate = &mut self.gate;
        let lacks_plans = !self.missing_plans.is_empty() && !gate.trips_on.is_empty();
        gate.fingerprint = fingerprints::of_violations(&gate.violations);
        gate.passed = gate.violations.is_empty() && !gate.blocked && !lacks_plans && self.unreadable.is_empty();
    }

    /// Each approval is for all violations of the run, or for all of one plan.
    pub fn approve(&mut self, approvals: &[Fingerprint]) {
        let gate = &mut self.gate;
        let Some(whole) = gate.fingerprint.filter(|_| !approvals.is_empty()) else { return };
        let by_plan =
            gate.fingerprints_by_plan().into_iter().filter(|(_, fingerprint)| approvals.contains(fingerprint));
        let plans = by_plan.map(|(plan, _)| Some(plan.to_owned())).collect_vec();
        gate.excuse(|case| (approvals.contains(&whole) || plans.contains(&case.plan)).then_some(APPROVED));
        gate.approval_differs = !gate.violations.is_empty();
        self.settle();
        self.gate.fingerprint = self.gate.fingerprint.or(Some(whole));
    }

    /// What `--fail-on none` does to reports that were judged elsewhere.
    pub fn switch_gate_off(&mut self) {
        let gate = &mut self.gate;
        gate.trips_on.clear();
        gate.violations.clear();
        (gate.blocked, gate.approval_differs, gate.fingerprint) = (false, false, None);
        self.settle();
    }
}

/// An allowance's reason goes beside what it allows, and nothing else.
pub(super) fn note_allowances(plans: &mut [Plan], analyses: &[Analysis], outcome: &Outcome<'_>) {
    for case in &outcome.cases {
        if let (Item::Resource(at), Some(allowance)) = (case.item, case.allowed_by) {
            note_allowance(
                &mut plans[case.plan].resources[at],
                case.action,
                Redactor::of(&analyses[case.plan]).text(&allowance.reason),
            );
        }
    }
}

fn note_allowance(resource: &mut Resource, action: Gated, reason: Shown) {
    let is_removed = resource.is_replaced() || resource.is_destroyed();
    match action {
        Gated::Drift if is_removed => {
            let outside = resource.diffs.iter_mut().filter(|diff| diff.outside && diff.alone.is_none());
            for diff in outside.filter(|diff| diff.is_significant()) {
                diff.allowed = Some(reason.clone());
            }
        }
        Gated::Replace | Gated::Destroy | Gated::Drift => resource.allowed = Some(reason),
        _ => {
            for claim in resource.impact_reasons.iter_mut().filter(|claim| Gated::from(claim.impact) == action) {
                claim.allowed = Some(reason.clone());
            }
        }
    }
}

fn case(case: &gate::Case<'_>, analysis: &Analysis) -> Case {
    let redactor = &Redactor::of(analysis);
    let is_deposed = matches!(case.item, Item::Resource(at) if analysis.resources[at].deposed.is_some());
    let offer =
        if case.allowed_by.is_some() { offer::Offer::default() } else { offer::for_case(case, is_deposed, redactor) };
    Case {
        source: analysis.source.clone(),
        plan: analysis.name.clone(),
        address: redactor.address(case.address),
        action: case.action,
        fingerprint: Some(case.fingerprint),
        reason: case.allowed_by.map(|allowance| redactor.text(&allowance.reason)),
        ungated: !case.is_gated,
        allow_flag: offer.flag,
        allow_entry: offer.entry,
    }
}

fn stale_note(allowance: &Allowance, state: &str, redactor: &Redactor<'_>) -> Sentence {
    let parts = [redactor.address(&allowance.address), redactor.text(&allowance.place)];
    Sentence::new(&format!("The allowance for {{}} ({{}}) {state}."), &parts)
}
