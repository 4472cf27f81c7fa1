//! Files as users really save them, and files that are no plan.

use serde_json::{Value, json};

use crate::plans::{With, create, delete, plan};
use crate::support::{Run, Workspace, fixture, triage};

const SECRET: &str = "example-token-do-not-print";

/// The runs on these bytes as a file called `stdin`, and as standard input.
fn both_ways(bytes: &[u8]) -> [Run; 2] {
    let workspace = Workspace::new().with("stdin", bytes);
    [workspace.run(&["stdin"]), Run::of(workspace.command(&[]).write_stdin(bytes))]
}

#[test]
fn a_plan_gives_the_same_report_however_it_was_saved() {
    let clean = fixture("inputs/clean.json");
    let parsed: Value = serde_json::from_str(&clean).unwrap();
    let windows = format!("\u{feff}{parsed:#}\n").replace('\n', "\r\n");
    let [expected, _] = both_ways(clean.as_bytes());
    assert!(
        expected.stdout.starts_with("stdin: 1 to replace, 1 to destroy, 1 to update, 1 to create\n")
            && expected.stdout.contains("José")
    );
    for (form, bytes) in [
        ("a BOM and CRLF", windows.clone().into_bytes()),
        ("UTF-16LE", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", windows.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("a wrapper", format!("[command]terraform show\n{clean}::debug::stdout: {clean}::debug::exitcode: 0\n").into()),
        ("after the text plan", (fixture("inputs/text-colour.txt") + &clean).into()),
        ("after the log stream", (fixture("inputs/plan-stream.jsonl") + &clean).into()),
        ("a later version", parsed.with("/format_version", json!("1.99")).with("/new", json!([1])).to_string().into()),
    ] {
        for run in both_ways(&bytes) {
            assert_eq!((run.status, &run.stdout), (2, &expected.stdout), "{form}: {}", run.stderr);
        }
    }
}

#[test]
fn a_plan_that_a_stray_bracket_closes_early_is_refused() {
    let lost = delete("acme_disk.a", json!({}));
    for gap in [",", "\n"] {
        let text = format!(r#"{{"format_version":"1.2","resource_changes":[]}}{gap}{lost}]}}"#);
        for run in both_ways(text.as_bytes()) {
            assert!(run.status == 1 && run.stderr.contains("damaged"), "{}", run.stderr);
        }
    }
}

#[test]
fn opentofu_gives_the_same_findings() {
    assert_eq!(
        triage(fixture("inputs/tofu.json"), &[]).json["counts"],
        triage(fixture("inputs/clean.json"), &[]).json["counts"]
    );
}

#[test]
fn what_is_no_plan_gets_its_cause_in_two_lines() {
    let clean = fixture("inputs/clean.json");
    for (input, cause) in [
        (String::new(), "empty"),
        (clean[..clean.len() / 2].into(), "truncated"),
        (clean.replace(r#""format_version":"1.2""#, r#""format_version":"2.0""#), "unsupported format version 2.0"),
        (clean.replace(r#""actions":["update"]"#, &format!(r#""actions":"{SECRET}""#)), "a value that no plan has"),
        (format!("12:00 [db] {clean}"), "must start its line"),
        (fixture("inputs/state-show.json"), "state, not a plan"),
        (r#"{"format_version":"1.0"}"#.into(), "empty state"),
        (format!(r#"{{"version":4,"serial":1,"lineage":"{SECRET}"}}"#), "state file"),
        (r#"{"meta":{},"encrypted_data":"AAAA"}"#.into(), "tofu show -json"),
        (fixture("inputs/plan-stream.jsonl"), "log stream"),
        ("Dear all,\n".into(), "holds no plan"),
        (fixture("inputs/show-failed.txt"), "reports an error"),
        (fixture("inputs/validate.json"), "JSON, but not a plan"),
        ("{}".into(), "JSON, but not a plan"),
        ("[]".into(), "JSON, but not a plan"),
    ] {
        for run in both_ways(input.as_bytes()) {
            assert_eq!((run.status, &*run.stdout), (1, ""), "{cause}");
            assert!(
                run.stderr.contains(cause) && run.stderr.lines().count() <= 2 && !run.stderr.contains(SECRET),
                "{}",
                run.stderr
            );
        }
    }
}

#[test]
fn a_missing_file_and_broken_bytes_are_named() {
    let workspace = Workspace::new().with("latin1.json", b"{\"a\":\"\xe9\"}");
    for (name, cause) in [("missing.json", "no such file"), ("latin1.json", "not UTF-8")] {
        let run = workspace.run(&[name]);
        assert!(run.status == 1 && run.stderr.contains(cause) && run.stderr.lines().count() == 2, "{}", run.stderr);
    }
}

#[test]
fn a_good_plan_does_not_hide_a_missing_one() {
    let (good, other) = (fixture("inputs/targeted.json"), fixture("inputs/clean.json"));
    for rest in [
        &other[..other.len() / 2],
        "{",
        &fixture("inputs/show-failed.txt"),
        &fixture("inputs/state-show.json"),
        &format!("[db] {other}"),
        &other[other.find("resource_changes").unwrap() - 1..],
    ] {
        for stream in [format!("{good}{rest}"), format!("{rest}\n{good}")] {
            let reports = triage(stream, &[]);
            assert!(reports.status == 1 && reports.says("1 unreadable"), "{}", reports.everything);
        }
    }
}

#[test]
fn an_incomplete_plan_says_so_at_the_top() {
    let deferred =
        plan([]).with("/deferred_changes", json!([{"resource_change": create("acme_thing.later", json!({}))}]));
    for plan in [fixture("inputs/errored.json"), fixture("inputs/targeted.json"), deferred.to_string()] {
        let reports = triage(plan, &[]);
        assert!(reports.text.lines().next().unwrap().contains("incomplete"), "{}", reports.text);
        assert!(reports.markdown.lines().nth(1).unwrap().contains("incomplete"));
    }
}

#[test]
fn a_second_plan_as_text_or_as_a_log_stream_never_passes() {
    for other in ["inputs/text-colour.txt", "inputs/plan-stream.jsonl"] {
        assert_ne!(triage(fixture("inputs/targeted.json") + &fixture(other), &[]).status, 0, "{other}");
    }
}

#[test]
fn a_deferred_delete_is_shown_as_one() {
    let deferred = json!([{"resource_change": delete("acme_thing.later", json!({}))}]);
    assert!(triage(plan([]).with("/deferred_changes", deferred), &[]).says("acme_thing.later to be destroyed"));
}
