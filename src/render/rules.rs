//! What `--explain` prints. `docs/rules.md` is the same text, for all rules.

use std::collections::BTreeSet;
use std::fmt::Write;

use itertools::Itertools;

use crate::knowledge::{Impact, NoiseRow, ROLES, RoleText, Row, Types, all_rows};
use crate::rules::{ECHO, RULES, Rule};
use crate::value::Text;

const HEAD: &str = "# Rules\n\nThis is the output of `plansift --explain all`; `plansift --explain RULE` prints one rule \
    and its rows. [Classes](classes.md) tells how they fit together. Where a rule compares two strings, the class is \
    `casing` if only letter case differs, and `churn` otherwise.\n";

const ROLES_HEAD: &str =
    "# Roles\n\nAn `[[attribute]]` row gives an attribute one of these roles, which the rules ask about.\n";

/// All that `--explain` takes.
pub fn topics() -> Vec<&'static str> {
    RULES
        .iter()
        .map(|rule| rule.id)
        .chain(ROLES.iter().map(|role| role.id))
        .chain(Impact::ALL.map(Impact::id))
        .chain(["all"])
        .unique()
        .collect()
}

/// The text of a rule or a role with its built-in rows, or the text of all.
pub fn explain(topic: &str) -> String {
    let mut parts = Vec::new();
    if topic == "all" {
        parts.push(HEAD.to_owned());
        parts.extend(RULES.iter().map(|rule| describe_rule(rule)));
        parts.push(ROLES_HEAD.to_owned());
        parts.extend(ROLES.iter().map(describe_role));
        return parts.join("\n");
    }
    parts.extend(Rule::find(topic).map(describe_rule));
    parts.extend(ROLES.iter().find(|role| role.id == topic).map(describe_role));
    parts.extend(all_rows().into_iter().filter_map(|row| row_text(row, topic)).map(|text| text.describe()));
    parts.join("\n")
}

struct RowText<'a> {
    reason: &'a str,
    resources: &'a Types,
    paths: &'a [Text],
    /// Whole lines.
    more: String,
    version: &'a Option<String>,
    evidence: &'a Option<String>,
}

/// None if the row is not about the topic.
fn row_text<'a>(row: &'a Row, topic: &str) -> Option<RowText<'a>> {
    let text = |reason, paths, more, version, evidence| {
        Some(RowText { reason, resources: row.resources(), paths, more, version, evidence })
    };
    match row {
        Row::Noise(it) if it.rule == topic => {
            text(&it.reason, &it.paths.written, examples(it), &it.version, &it.evidence)
        }
        Row::Attribute(it) if it.is.id() == topic => {
            text(&it.reason, &it.paths.written, String::new(), &it.version, &it.evidence)
        }
        Row::Sibling(it) if topic == ECHO.id => text(
            &it.reason,
            &it.paths.written,
            format!("  written by: {}\n", it.writers.join(", ")),
            &it.version,
            &it.evidence,
        ),
        Row::Impact(it) if it.is.id() == topic => {
            text(&it.reason, &it.paths.written, String::new(), &it.version, &it.evidence)
        }
        Row::Firewall(it) if topic == Impact::Exposure.id() => text(
            "A rule lets everyone in, on a port other than 80 and 443.",
            &it.sources,
            String::new(),
            &it.version,
            &it.evidence,
        ),
        _ => None,
    }
}

impl RowText<'_> {
    fn describe(&self) -> String {
        let mut text = format!("{}\n  on: {}\n", self.reason, self.resources.written.join(", "));
        if !self.paths.is_empty() {
            _ = writeln!(text, "  at: {}", self.paths.join(", "));
        }
        text += &self.more;
        for (label, value) in [("for", self.version), ("evidence", self.evidence)] {
            text.extend(value.as_ref().map(|value| format!("  {label}: {value}\n")));
        }
        text
    }
}

fn describe_rule(rule: &Rule) -> String {
    let Rule { id, class, proves, abstains, remedy, .. } = rule;
    let mut text = format!(
        "## {id}\n\n{proves}\n\n- Class: {}.\n- Abstains: {abstains}\n- At the source: {remedy}\n",
        class.name()
    );
    let (mut providers, mut example) = (BTreeSet::new(), None);
    for row in all_rows() {
        if let Row::Noise(row) = row
            && row.rule == id
        {
            example = example.or_else(|| before_and_after(row));
            providers.extend(row.resources.written.iter().filter_map(|pattern| provider_of(pattern)));
        }
    }
    if !providers.is_empty() {
        _ = writeln!(text, "- Built-in rows: {}.", providers.iter().join(", "));
    }
    text + &example.unwrap_or_default()
}

/// A row's own pair that is noise and its near miss, if they are short and of one named type.
fn before_and_after(row: &NoiseRow) -> Option<String> {
    const LONGEST: usize = 260;
    let pair = |pair: &[serde_json::Value]| match pair {
        [only] => Some(format!("{only} → unset")),
        [old, new] => Some(format!("{old} → {new}")),
        _ => None,
    };
    let place = row.paths.written.first()?;
    // The rows of these rules have no pairs, as any value will do.
    let (noise, drift) = match (row.rule.as_str(), &row.of, row.when.0.iter().exactly_one()) {
        ("alias", Some(other), _) => (format!(r#""a" here → "a" in {other}"#), format!(r#""a" here → "b" in {other}"#)),
        ("inert", _, Ok((switch, off))) if off == "false" => {
            let switch = switch.trim_start_matches('.');
            (format!(r#""a" → "b", while {switch} is false"#), format!(r#""a" → "b", while {switch} is true"#))
        }
        ("provider-owned", ..) => {
            (r#""a" → "b", in the refresh"#.into(), r#""a" → "b", where the configuration sets it"#.into())
        }
        _ => (pair(&row.same)?, pair(&row.differs)?),
    };
    let text = format!("\n```text\n{}: {place}\n  noise  {noise}\n  drift  {drift}\n```\n", row.resources.written[0]);
    (noise.len().max(drift.len()) <= LONGEST).then_some(text)
}

fn provider_of(pattern: &str) -> Option<&str> {
    match pattern.split('_').next()? {
        "*" => Some("all providers"),
        name => (!name.starts_with('!')).then_some(name),
    }
}

fn describe_role(role: &RoleText) -> String {
    format!("## {} (role)\n\n{}\n", role.id, role.meaning)
}

fn examples(row: &NoiseRow) -> String {
    let mut text = String::new();
    for (label, pair) in [("noise", &row.same), ("drift", &row.differs)] {
        match pair.as_slice() {
            [] => {}
            [only] => text += &format!("  {label}: unset and {only}\n"),
            _ => text += &format!("  {label}: {}\n", pair.iter().join(" and ")),
        }
    }
    text
}
