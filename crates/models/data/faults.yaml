# What a provider's error means. The first rule with one of its `statuses`, or with one of its `phrases` in the
# lower-cased body, decides. Phrases come first, because vendors disagree about statuses. With no rule, it is `retry`.
rules:
  - kind: context_full
    remedy: send less, or set `window` to the model's real size
    statuses: [413]
    phrases:
      - context_length_exceeded
      - exceed_context_size_error
      - maximum context length
      - prompt is too long
      - exceed context limit
      - exceeds the context window
      - range of input length
      - exceeds the maximum number of tokens allowed
      - longer than the maximum model length
  # Qwen words its limit of tokens a minute as an empty account, but for a link.
  - kind: minute_limit
    remedy: try again later, or set `requests_per_minute`
    phrases: [token-limit]
  - kind: quota_gone
    remedy: add credit to the account, or name another model
    statuses: [402]
    phrases: [insufficient_quota, insufficient balance, credit balance is too low, billing_error, arrearage]
  - kind: rejected
    remedy: start llama-server with --jinja
    phrases: [requires --jinja]
  - kind: rejected
    remedy: "set `images: false`, or serve a model that takes images"
    phrases: [image input is not supported]
  - kind: rejected
    wanted: no_encrypted_reasoning
    remedy: start a new session
    phrases: [encrypted content is not supported]
  # The reasoning was encrypted for another account.
  - kind: rejected
    wanted: no_earlier_reasoning
    remedy: start a new session
    phrases: [invalid_encrypted_content]
  - kind: bad_key
    statuses: [401, 403]
    phrases: [authentication_error, permission_error, api key not valid]
  - kind: retry
    remedy: try again later, or set `requests_per_minute`
    statuses: [429]
  - kind: retry
    remedy: try again later
    statuses: [408, 409, 425]
  - kind: rejected
    remedy: redirects are not followed, so set `base_url` to the final address
    statuses: [300, 301, 302, 303, 307, 308]
  - kind: rejected
    remedy: check the model's name and `base_url`
    statuses: [404, 405, 501]

# A refusal with one of these asks for OpenAI's Responses API.
asks_for_responses: [v1/responses, responses api, responses endpoint]

# Inside a stream, errors have a type or a code and no status.
statuses_of_types:
  invalid_request_error: 400
  invalid_prompt: 400
  invalid_image: 400
  invalid_base64_image: 400
  image_too_large: 400
  image_content_policy_violation: 400
  not_found_error: 404
  model_not_found: 404
  request_too_large: 413
  rate_limit_error: 429
  rate_limit_exceeded: 429

# How long to wait follows the first of these that a length of time follows. Google's field is found as text, because
# gateways pass its error on inside a string.
delay_follows: [retrydelay, retry in, try again in]

# In an overflow error, the window follows the first of these that a number follows.
window_follows:
  - '"n_ctx":'
  - maximum context length is
  - maximum model length of
  - configured limit of
  - should be [1,
  - number of tokens allowed (
  - number of tokens allowed
  - " > "
