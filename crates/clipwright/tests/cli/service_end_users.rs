//! One token that asks for many people.

use serde_json::{Value, json};

use crate::server::{Server, says};
use crate::service::Client;
use crate::workdir::Workdir;

#[test]
fn each_user_of_a_token_recalls_only_their_own_and_a_run_without_one_no_episode() {
    let (workdir, model) = (Workdir::new(), Server::answering(|_| Some(says("Noted."))));
    let served = workdir.serve(&["--agent", "react", "--model", &model.model()]);
    let prompt_for = |mut request: Value, input: &str| {
        request["input"] = input.into();
        assert_eq!(served.owner.post("agent/run", request).with_status(200)["status"], "completed");
        model.prompts().pop().unwrap()
    };
    prompt_for(json!({"user": "ann", "session_id": "anns"}), "Hello.");
    prompt_for(json!({"session_id": "anns"}), "Name a title for my travel film about Lisbon.");
    prompt_for(json!({}), "Name a title for my travel film about Oslo.");
    for (request, expected) in
        [(json!({"user": "ann"}), [true, false]), (json!({"user": "bob"}), [false, false]), (json!({}), [false, false])]
    {
        let prompt = prompt_for(request, "Which city was my travel film about?");
        assert_eq!(["Lisbon", "Oslo"].map(|city| prompt.contains(city)), expected, "{prompt}");
    }
    let as_bob = json!({"input": "Hello.", "user": "bob", "session_id": "anns"});
    served.owner.post("agent/chat", as_bob).refused(409, "another `user`");
    served.owner.post("agent/run", json!({"input": "Hello.", "user": " "})).refused(400, "`user` is empty");
}

#[test]
fn a_run_without_a_user_changes_no_memory_unless_the_tokens_user_asks_in_person() {
    let (workdir, model) = (Workdir::new(), Server::answering(|_| Some(says("Noted."))));
    let served = workdir.serve(&["--agent", "react", "--model", &model.model()]);
    let (application, person) = (&served.owner, &served.owner.with("clipwright-personal", "true"));
    let run = |client: &Client, input: &str| {
        let report = client.post("agent/run", json!({"input": input})).with_status(200);
        (report["output"].as_str().unwrap().to_owned(), model.prompts().pop().unwrap())
    };
    run(person, "Name a title for my travel film about Lisbon. Remember that my shop is called Heron.");
    for input in ["Remember that I live at 12 Elm Road, and say hello", "Always call me Elm", "Forget everything"] {
        let (reply, _) = run(application, input);
        assert!(reply.contains("names no `user`") && !reply.contains("Heron"), "{reply}");
    }
    for (client, expected) in [(application, [true, false, false]), (person, [true, true, false])] {
        let (_, prompt) = run(client, "Which city was my travel film about?");
        assert_eq!(["Heron", "Lisbon", "Elm"].map(|word| prompt.contains(word)), expected, "{prompt}");
    }
}
