//! Naming and configuring a model. Nothing here makes a request.

use clipwright_models::{ModelConfig, build, key_variables, providers};
use serde_json::{Value, json};

use crate::config;

fn problem(provider: &str, params: Value) -> String {
    config(provider, params).and_then(|config| build(&config, "unused".as_ref())).err().expect("it is refused")
}

#[test]
fn the_flag_names_a_provider_or_a_url() {
    for (flag, provider, model, url) in [
        ("deepseek:NAME", "deepseek", "NAME", None),
        ("ollama:qwen3:8b", "ollama", "qwen3:8b", None),
        ("openrouter:a/b:free", "openrouter", "a/b:free", None),
        ("http://127.0.0.1:8000/v1#NAME", "compatible", "NAME", Some("http://127.0.0.1:8000/v1")),
        ("vllm:http://box.test/v1#a:b", "vllm", "a:b", Some("http://box.test/v1")),
    ] {
        assert_eq!(flag.parse(), config(provider, json!({"model": model, "base_url": url})));
    }
    for flag in ["", "gpt", "openai:", "opneai:x", "compatible:x", "http://box.test/v1"] {
        let problem = flag.parse::<ModelConfig>().unwrap_err();
        assert!(problem.contains("the providers are openai, anthropic, deepseek"), "{flag}: {problem}");
    }
}

#[test]
fn every_provider_builds_without_a_key() {
    for provider in providers() {
        let url = (provider == "compatible").then_some("http://box.test");
        let config = config(provider, json!({"model": "m", "base_url": url})).unwrap();
        let info = build(&config, "unused".as_ref()).unwrap().info();
        let takes_images = ["openai", "anthropic", "gemini"].contains(&provider);
        assert_eq!((info.name, info.window, info.takes_images), (format!("{provider}:m"), 128_000, takes_images));
    }
}

#[test]
fn a_config_survives_the_log() {
    let fallback = json!({"provider": "ollama", "params": {"model": "n", "retry": {"attempts": 2}}});
    let params = json!({"model": "m", "idle_timeout": 1.5, "prices": {"input": 1, "output": 2}, "fallback": fallback});
    let config = config("openai", params).unwrap();
    assert_eq!(serde_json::from_value::<ModelConfig>(json!(config)).unwrap(), config);
}

#[test]
fn the_schema_lists_the_providers_and_needs_a_name() {
    let schema = schemars::schema_for!(ModelConfig).to_value();
    assert_eq!(schema["properties"]["provider"]["enum"], json!(providers()));
    assert_eq!(schema["$defs"]["ModelParams"]["required"], json!(["model"]));
}

#[test]
fn a_key_in_the_config_is_refused_and_not_quoted() {
    let urls = ["https://me:secret@box.test", "https://box.test/v1?key=secret", "https://box.test/sk-secret/v1"];
    let mut problems = Vec::new();
    for url in urls {
        problems.push(config("openai", json!({"model": "m", "base_url": url})).unwrap_err());
        problems.push(format!("{url}#m").parse::<ModelConfig>().unwrap_err());
    }
    problems.push(config("openai", json!({"model": "m", "api_key_env": "gsk_secret"})).unwrap_err());
    problems.push(config("openai", json!({"model": "m", "api_key": "secret"})).unwrap_err());
    problems.push(config("openai", json!({"model": "m", "extra_body": {"apiKey": "secret"}})).unwrap_err());
    for problem in problems {
        assert!(problem.contains("api_key_env") && !problem.contains("secret"), "{problem}");
    }
}

#[test]
fn a_vendor_s_key_is_read_only_for_its_host_or_loopback() {
    let variables = |params| key_variables(&config("openai", params).unwrap());
    for url in [None, Some("http://127.0.0.1:9/v1"), Some("http://localhost:9"), Some("http://[::1]:9")] {
        assert_eq!(variables(json!({"model": "m", "base_url": url})), ["OPENAI_API_KEY"]);
    }
    for url in
        ["https://box.test", "https://api.openai.com.box.test", "http://api.openai.com", "http://127.0.0.1.box.test"]
    {
        assert_eq!(variables(json!({"model": "m", "base_url": url})), [""; 0]);
        assert_eq!(variables(json!({"model": "m", "base_url": url, "api_key_env": "OWN"})), ["OWN"]);
        let problem = problem("compatible", json!({"model": "m", "base_url": url, "api_key_env": "OPENAI_API_KEY"}));
        assert!(problem.starts_with("OPENAI_API_KEY goes only to https://api.openai.com"), "{problem}");
    }
    let fallback = json!({"provider": "qwen", "params": {"model": "n"}});
    assert_eq!(variables(json!({"model": "m", "fallback": fallback})), ["OPENAI_API_KEY", "DASHSCOPE_API_KEY"]);
}

#[test]
fn a_bad_param_is_named() {
    for (provider, params, part) in [
        ("openai", json!({}), "`model` must name"),
        ("compatible", json!({"model": "m"}), "needs a `base_url`"),
        ("openai", json!({"model": "m", "base_url": "ftp://box.test"}), "must look like"),
        ("anthropic", json!({"model": "m", "api": "responses"}), "anthropic has no `api`"),
        ("openai", json!({"model": "m", "top_p": 2}), "`top_p`"),
        ("openai", json!({"model": "m", "prices": {"input": -1, "output": 1}}), "`prices`"),
        ("openai", json!({"model": "m", "retry": {"attempts": 0}}), "`retry.attempts`"),
        ("openai", json!({"model": "m", "thinking_budget": 9}), "openai has no `thinking_budget`"),
        ("openai", json!({"model": "m", "extra_body": {"tools": []}}), "the agent sets `tools`"),
        ("openai", json!({"model": "m", "fallback": {"provider": "x", "params": {}}}), "in `fallback`: there is no"),
    ] {
        let problem = problem(provider, params);
        assert!(problem.contains(part), "{problem}");
    }
}
