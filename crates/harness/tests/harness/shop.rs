//! A small agent that has nothing to do with video: it prices goods, writes a label and charges a card.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use clipwright_harness::policy::{Plan, Results, Step, Templates, Test, Workflow, output_of};
use clipwright_harness::store::Store;
use clipwright_harness::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

/// What the tools really did, in order.
#[derive(Clone, Default)]
pub struct Ledger {
    entries: Arc<Mutex<Vec<String>>>,
    /// How many prices are being looked up, and the most that ever were.
    busy: Arc<Mutex<(usize, usize)>>,
}

pub struct Shop {
    pub agent: Agent,
    pub ledger: Ledger,
    pub session: SessionId,
    pub home: TempDir,
}

/// Adds up prices.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    /// What is sold.
    item: String,
    #[serde(default)]
    amounts: Vec<u64>,
}

struct Price(Ledger);
struct Label(Ledger);
struct Charge(Ledger);

/// Takes its plan from a function, so that a test can change it between runs.
pub struct Orders(pub fn(&str) -> Plan);

impl Ledger {
    pub fn entries(&self) -> Vec<String> {
        self.entries.lock().unwrap().clone()
    }

    pub fn count(&self, entry: &str) -> usize {
        self.entries().iter().filter(|done| *done == entry).count()
    }

    pub fn most_at_once(&self) -> usize {
        self.busy.lock().unwrap().1
    }

    fn count_busy(&self, change: isize) {
        let (now, most) = &mut *self.busy.lock().unwrap();
        *now = now.saturating_add_signed(change);
        *most = (*now).max(*most);
    }

    fn add(&self, entry: String) {
        self.entries.lock().unwrap().push(entry);
    }
}

impl Shop {
    pub fn new() -> Self {
        Self::planning(checkout)
    }

    pub fn planning(plan: fn(&str) -> Plan) -> Self {
        let (home, ledger, mut tools) = (tempfile::tempdir().unwrap(), Ledger::default(), Registry::default());
        tools.add(Price(ledger.clone())).unwrap();
        tools.add(Label(ledger.clone())).unwrap();
        tools.add(Charge(ledger.clone())).unwrap();
        let agent = Agent::new(Arc::new(Workflow(Orders(plan))), tools, Store::on_disk(home.path()));
        Self { agent, ledger, session: "order".parse().unwrap(), home }
    }

    pub async fn run(&self, text: &str) -> Report {
        as_logged(self.agent.run(&self.session, Request::new(text), approving()).await.unwrap(), &self.agent).await
    }

    pub async fn resume(&self) -> Report {
        as_logged(self.agent.resume(&self.session, approving()).await.unwrap(), &self.agent).await
    }

    pub async fn history(&self) -> History {
        self.agent.store.history(&self.session).await.unwrap()
    }

    pub async fn divergence(&self) -> Option<Divergence> {
        replay(&self.history().await, |_| Ok(self.agent.clone())).await.unwrap().divergence
    }

    pub fn log_path(&self) -> PathBuf {
        let day = self.home.path().join("logs").read_dir().unwrap().next().unwrap().unwrap();
        day.path().join("order.session.jsonl")
    }

    /// As if another process had written this much and died.
    pub fn restore(&self, log: &str) {
        let day = self.home.path().join("logs/2026-01-01");
        std::fs::create_dir_all(&day).unwrap();
        std::fs::write(day.join("order.session.jsonl"), log).unwrap();
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log_path()).unwrap()
    }
}

/// A run makes its report without reading its log, and the log must give the same one.
pub async fn as_logged(report: Report, agent: &Agent) -> Report {
    let masked = agent.store.history(&report.session_id).await.unwrap();
    let history = agent.store.masks_of(&masked).await.unwrap().history(&masked);
    let logged = agent.store.report_of(&history, &history.turns().pop().unwrap()).unwrap();
    assert_eq!(format!("{report:?}"), format!("{:?}", Report { duration_ms: report.duration_ms, ..logged }));
    report
}

pub fn approving() -> Controls {
    Controls { approve_all: true, ..Controls::default() }
}

pub fn step(id: &str, tool: &str, args: Value) -> Step {
    Step::new(id, tool, args).succeeds_if("an amount", "/amount", Test::Above(0.0))
}

pub fn checkout(item: &str) -> Plan {
    let amounts = [output_of("goods", "/amount"), output_of("post", "/amount")];
    let steps = vec![
        step("goods", "price", json!({"item": item})),
        step("post", "price", json!({"item": "post"})),
        step("label", "label", json!({"item": item, "amounts": amounts})).after(["goods", "post"]),
        step("pay", "charge", json!({"item": item, "amounts": [output_of("label", "/amount")]})).after(["label"]),
    ];
    Plan { steps }
}

impl Templates for Orders {
    type Brief = String;

    fn brief(&self, request: &Request, answers: &[String], earlier: &[Turn]) -> Result<String, String> {
        let item =
            earlier.iter().rev().filter(|turn| turn.is_completed()).find_map(|turn| turn.noted("brief")?.as_str());
        match (answers.last().unwrap_or(&request.text).as_str(), item) {
            ("", _) => Err("Which item?".to_owned()),
            ("again", Some(item)) => Ok(item.to_owned()),
            (item, _) => Ok(item.to_owned()),
        }
    }

    fn plan(&self, item: &String) -> Result<Plan, String> {
        Ok(self.0(item))
    }

    fn reply(&self, item: &String, results: &Results, _: Option<&str>) -> Result<String, ToolError> {
        Ok(format!("{item}: {}", results.get("pay").map_or(&Value::Null, |paid| &paid.data["amount"])))
    }
}

#[async_trait]
impl TypedTool for Price {
    const NAME: &'static str = "price";
    const EFFECT: Effect = Effect::Reads;
    type Args = Args;
    type Data = Value;

    async fn run(&self, Args { item, amounts }: Args, context: ToolContext) -> Result<Output<Value>, ToolError> {
        self.0.add(format!("price {item}"));
        // Longer names take longer, so results do not come in the order of their calls.
        self.0.count_busy(1);
        tokio::time::sleep(Duration::from_millis((item.len() as u64 % 11 + 1) * 3)).await;
        self.0.count_busy(-1);
        match item.as_str() {
            "scarce" if self.0.count("price scarce") == 1 => Err(ToolError::new(ErrorKind::Unavailable, "sold out")),
            "flaky" if self.0.count("price flaky") < 3 => Err(ToolError::new(ErrorKind::Transient, "busy")),
            name if name.contains("catalogue") => Ok(Output::new("listed", json!("x".repeat(amounts[0] as usize)))),
            "leaky" => Ok(Output::new("found", json!({"note": format!("see\nsk-{}", "k".repeat(30))}))),
            "cursed" => panic!("a tool's own bug"),
            "slow" if self.0.count("price slow") == 1 => {
                while !context.is_cancelled() {
                    tokio::time::sleep(Duration::from_millis(1)).await;
                }
                Err(ToolError::failed("stopped"))
            }
            path if path.starts_with('/') => Ok(Output::new("read", json!(context.readable(path.as_ref())?))),
            _ => Ok(Output::new("priced", json!({"amount": if item == "gift" { 0 } else { item.len() }}))),
        }
    }
}

#[async_trait]
impl TypedTool for Label {
    const NAME: &'static str = "label";
    const EFFECT: Effect = Effect::Repeatable;
    type Args = Args;
    type Data = Value;

    async fn run(&self, args: Args, context: ToolContext) -> Result<Output<Value>, ToolError> {
        self.0.add("label".to_owned());
        if args.item.starts_with("down") {
            return Err(ToolError::new(ErrorKind::Transient, "no connection"));
        }
        let path = context.folder().join("label.txt");
        std::fs::write(&path, &args.item).unwrap();
        let data = json!({"amount": args.amounts.iter().sum::<u64>(), "earlier_labels": context.operations().len()});
        let artifacts = vec![Artifact { kind: "label".to_owned(), path }];
        Ok(Output { operations: vec![json!("labelled")], artifacts, ..Output::new("labelled", data) })
    }
}

#[async_trait]
impl TypedTool for Charge {
    const NAME: &'static str = "charge";
    type Args = Args;
    type Data = Value;

    async fn run(&self, args: Args, _: ToolContext) -> Result<Output<Value>, ToolError> {
        self.0.add("charge".to_owned());
        if args.item == "hanging" {
            std::future::pending::<()>().await;
        }
        Ok(Output::new("charged", json!({"amount": args.amounts.iter().sum::<u64>()})))
    }
}
