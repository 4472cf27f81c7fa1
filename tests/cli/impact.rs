//! What a change means to a reviewer, and the near misses that mean nothing.

use serde_json::{Value, json};

use crate::plans::{With, change, create, delete, plan, replace, update};
use crate::support::{Workspace, triage};

fn impact(entry: &Value) -> Value {
    triage(plan([entry.clone()]), &[]).resources()[0]["impact"][0].clone()
}

fn rule(kind: &str, port: u16, source: &str) -> Value {
    let values = json!({"type": kind, "from_port": port, "to_port": port, "protocol": "tcp", "cidr_blocks": [source]});
    create("aws_security_group_rule.a", values)
}

fn policy(old: Value, new: Value) -> Value {
    let side = |statements| json!({"policy": json!({"Statement": statements}).to_string()});
    update("aws_iam_policy.a", side(old), side(new))
}

fn statement(effect: &str, action: &str) -> Value {
    json!({"Effect": effect, "Action": action, "Resource": "*"})
}

#[test]
fn each_impact_is_claimed_and_its_near_miss_is_not() {
    let read = || statement("Allow", "s3:GetObject");
    let protection = |on: bool| json!({"deletion_protection": on});
    let logs = |kept: bool| delete("aws_cloudwatch_log_group.a", json!({"skip_destroy": kept}));
    let machine = |size: &str, name: &str| json!({"instance_type": size, "tags": {"instance_type": name}});
    let admitting = |everyone: Value| {
        let values = json!({"decision": "allow", "include": [{"everyone": everyone}]});
        create("cloudflare_zero_trust_access_policy.a", values)
    };
    let scaled_down = |claims: &str| {
        let policy = json!([{"when_scaled": claims}]);
        let side = |replicas| json!({"spec": [{"replicas": replicas, "volume_claim_template": [{}], "persistent_volume_claim_retention_policy": policy}]});
        update("kubernetes_stateful_set_v1.a", side("3"), side("2"))
    };
    for (word, claimed, near_miss) in [
        ("exposure", admitting(json!({})), admitting(Value::Null)),
        ("data-loss", scaled_down("Delete"), scaled_down("Retain")),
        ("data-loss", logs(false), logs(true)),
        (
            "data-loss",
            delete("aws_s3_bucket.a", json!({})),
            change("aws_s3_bucket.a", &["forget"], json!({}), Value::Null),
        ),
        ("exposure", rule("ingress", 5432, "0.0.0.0/0"), rule("ingress", 443, "0.0.0.0/0")),
        ("exposure", rule("ingress", 22, "0.0.0.0/0"), rule("egress", 22, "0.0.0.0/0")),
        (
            "exposure",
            policy(json!([read()]), json!([statement("Allow", "s3:*")])),
            policy(json!([statement("Allow", "s3:*")]), json!([read()])),
        ),
        (
            "exposure",
            policy(json!([read(), statement("Deny", "iam:*")]), json!([read()])),
            policy(json!([read()]), json!([read(), statement("Deny", "iam:*")])),
        ),
        (
            "safeguard",
            update("aws_db_instance.a", protection(true), protection(false)),
            create("aws_db_instance.a", protection(false)),
        ),
        (
            "disruption",
            update("aws_instance.a", machine("m5.large", "a"), machine("m5.xlarge", "a")),
            update("aws_instance.a", machine("m5.large", "a"), machine("m5.large", "b")),
        ),
    ] {
        assert_eq!((impact(&claimed), impact(&near_miss)), (word.into(), Value::Null), "{claimed}");
        assert_eq!([claimed, near_miss].map(|entry| triage(plan([entry]), &["--fail-on", word]).status), [2, 0]);
    }
}

#[test]
fn an_impact_leads_the_report_and_takes_the_green_tick_away() {
    let reports =
        triage(plan([update("acme_app.a", json!({"n": 1}), json!({"n": 2})), rule("ingress", 5432, "0.0.0.0/0")]), &[]);
    assert!(
        reports.says("1 to create · exposure in 1 Exposure + aws_security_group_rule.a created It opens port 5432")
    );
    assert!(reports.status == 0 && reports.markdown.contains("### ⚠️ "));
}

#[test]
fn an_allowance_covers_an_impact_only_by_name() {
    let table = replace("aws_dynamodb_table.a", json!({"hash_key": "a"}), json!({"hash_key": "b"}), &["hash_key"]);
    let status = |actions: &str| {
        let config = format!("[[allow]]\naddress = '*'\nreason = 'Agreed'\n{actions}");
        let workspace =
            Workspace::new().with("plan.json", plan([table.clone()]).to_string()).with("plansift.toml", config);
        workspace.run(&["plan.json", "--fail-on", "data-loss"]).status
    };
    assert_eq!(["", "actions = ['replace']", "actions = ['data-loss']"].map(status), [2, 2, 0]);
}

#[test]
fn an_outside_change_has_its_impact_only_if_it_stays() {
    let public = |on: bool| json!({"publicly_accessible": on});
    let drift = json!([update("aws_db_instance.a", public(false), public(true))]);
    let claims =
        |changes: Vec<Value>| triage(plan(changes).with("/resource_drift", drift.clone()), &[]).resources()[0].clone();
    assert_eq!(claims(vec![])["impact"], json!(["exposure"]));
    let undone = claims(vec![update("aws_db_instance.a", public(true), public(false))]);
    assert_eq!((&undone["impact"], &undone["undone_impact"]), (&Value::Null, &"exposure".into()));
}

#[test]
fn a_team_can_add_its_own_impact() {
    let row =
        "[[impact]]\nis = 'data-loss'\nresources = ['acme_vault']\non = 'removal'\nreason = 'Its entries go with it.'";
    let workspace = Workspace::new()
        .with("plan.json", plan([delete("acme_vault.a", json!({}))]).to_string())
        .with("plansift.toml", row);
    assert!(workspace.reports(&["plan.json"]).says("Data loss - acme_vault.a destroyed Its entries go with it."));
}

#[test]
fn a_deny_that_gets_stricter_is_no_exposure() {
    let deny = |addresses: &[&str]| {
        json!([statement("Deny", "s3:*").with("/Condition/NotIpAddress/aws:SourceIp", json!(addresses))])
    };
    let (one, two) = (deny(&["192.0.2.1"]), deny(&["192.0.2.1", "192.0.2.2"]));
    assert_eq!(
        [impact(&policy(two.clone(), one.clone())), impact(&policy(one, two))],
        [Value::Null, "exposure".into()]
    );
}

#[test]
fn a_deferred_policy_is_compared_by_its_known_statements() {
    let held = policy(json!([statement("Allow", "s3:GetObject"), statement("Deny", "iam:*")]), json!([]));
    let unknown = held.with("/change/after_unknown", json!({"policy": true}));
    let arguments = json!({"statement": [{"actions": ["s3:GetObject"], "resources": ["*"]}]});
    let read = change("aws_iam_policy_document.d", &["read"], Value::Null, arguments)
        .with("/address", "data.aws_iam_policy_document.d".into())
        .with("/mode", "data".into());
    let blocks = crate::plans::configuration(&[(
        "aws_iam_policy.a",
        json!({"policy": {"references": ["data.aws_iam_policy_document.d.json"]}}),
    )]);
    let reports = triage(plan([unknown, read]).with("/configuration", blocks), &[]);
    assert!(reports.says("A Deny of `iam:*` is lost") && reports.says("loses Deny iam:*"), "{}", reports.text);
}
