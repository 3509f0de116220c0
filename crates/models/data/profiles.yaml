# What sets each provider apart. The fields are described at `Profile` in src/profile.rs.
# The fragments under `thinking` are merged into the request, with the user's value in place of "$".

- name: openai
  base_url: https://api.openai.com/v1
  key: {variable: OPENAI_API_KEY, hosts: [api.openai.com, us.api.openai.com, eu.api.openai.com]}
  prefers_responses: true
  output_limit_field: max_completion_tokens
  plain_schemas_for: [gemini]
  structured_output: json_schema
  images: true
  thinking:
    enabled: {reasoning_effort: medium}
    disabled: {reasoning_effort: none}
    effort: {reasoning_effort: $}

- name: anthropic
  protocol: anthropic
  base_url: https://api.anthropic.com/v1
  key: {variable: ANTHROPIC_API_KEY, hosts: [api.anthropic.com]}
  required_output_limit: 16384
  # Its own structured output takes only strict schemas.
  structured_output: prompt
  images: true
  thinking:
    enabled: {thinking: {type: adaptive}}
    disabled: {thinking: {type: disabled}}
    effort: {output_config: {effort: $}}
    budget: {thinking: {type: enabled, budget_tokens: $}}

- name: deepseek
  base_url: https://api.deepseek.com
  key: {variable: DEEPSEEK_API_KEY, hosts: [api.deepseek.com]}
  structured_output: json_object
  requires_reasoning_content: true
  thinking:
    enabled: {thinking: {type: enabled}}
    disabled: {thinking: {type: disabled}}
    effort: {reasoning_effort: $}

- name: gemini
  base_url: https://generativelanguage.googleapis.com/v1beta/openai
  key: {variable: GEMINI_API_KEY, hosts: [generativelanguage.googleapis.com]}
  # Its json_schema takes only part of JSON Schema.
  structured_output: json_object
  images: true
  plain_schemas_for: [""]
  unsigned_call_extra: {google: {thought_signature: skip_thought_signature_validator}}
  thinking:
    enabled: {reasoning_effort: medium}
    disabled: {reasoning_effort: none}
    effort: {reasoning_effort: $}

- name: qwen
  base_url: https://dashscope.aliyuncs.com/compatible-mode/v1
  key:
    variable: DASHSCOPE_API_KEY
    hosts: [dashscope.aliyuncs.com, dashscope-intl.aliyuncs.com, dashscope-us.aliyuncs.com]
  structured_output: json_object
  thinking:
    enabled: {enable_thinking: true}
    disabled: {enable_thinking: false}
    budget: {enable_thinking: true, thinking_budget: $}

- name: openrouter
  base_url: https://openrouter.ai/api/v1
  key: {variable: OPENROUTER_API_KEY, hosts: [openrouter.ai]}
  plain_schemas_for: [gemini]
  # Anthropic's models cache only when asked. At the top of a request, this marks its last block.
  model_settings:
    claude: {cache_control: {type: ephemeral}}
  thinking:
    enabled: {reasoning: {enabled: true}}
    disabled: {reasoning: {enabled: false}}
    effort: {reasoning: {effort: $}}
    budget: {reasoning: {max_tokens: $}}

- name: ollama
  base_url: http://127.0.0.1:11434/v1
  structured_output: grammar
  silent_truncation_remedy: raise OLLAMA_CONTEXT_LENGTH on the server and set `window` to match
  thinking:
    enabled: {reasoning_effort: medium}
    disabled: {reasoning_effort: none}
    effort: {reasoning_effort: $}

- name: vllm
  base_url: http://127.0.0.1:8000/v1
  structured_output: grammar
  mislabels_cut_calls: true
  thinking:
    enabled: {chat_template_kwargs: {enable_thinking: true}}
    disabled: {chat_template_kwargs: {enable_thinking: false}}
    effort: {reasoning_effort: $}

- name: llamacpp
  base_url: http://127.0.0.1:8080/v1
  structured_output: grammar
  thinking:
    enabled: {chat_template_kwargs: {enable_thinking: true}}
    disabled: {chat_template_kwargs: {enable_thinking: false}}
    effort: {chat_template_kwargs: {reasoning_effort: $}}

# Any other server that speaks Chat Completions. Nothing is assumed of it.
- name: compatible
  plain_schemas_for: [gemini]
  mislabels_cut_calls: true
  thinking:
    effort: {reasoning_effort: $}
