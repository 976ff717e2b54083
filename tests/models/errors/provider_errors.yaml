# Errors that providers and servers send, and what each must lead to. The sides are model-labelled.
#
# A row is [provider, HTTP status, source, body]. Status 200 is an error inside an answer, or a stream's error event.
# A body that is only a text is sent as {"error": {"message": TEXT}}. Ids and some figures are replaced, and long messages cut.
# No row was captured from the provider itself. The source says where it was read:
#   OWNER/REPO#N  a public report on GitHub
#   docs          the provider's documentation gives the status and the code or the wording
#   sdk           the types of the provider's SDK give the code, and the message is invented
#   quoted        public code or logs of other projects quote it
#   recalled      written from memory of public reports, and not checked
#   invented      a case that the rules must withstand

context_overflow:
  - [OpenAI, 400, Niek/chatgpt-web#525, {error: {message: "This model's maximum context length is 4097 tokens. However, your messages resulted in 4294 tokens. Please reduce the length of the messages.", type: invalid_request_error, param: messages, code: context_length_exceeded}}]
  - [OpenAI, 200, quoted, {error: {message: Your input exceeds the context window of this model. Please adjust your input and try again., type: invalid_request_error, param: input, code: context_length_exceeded}}]
  - [Azure, 400, quoted, Input tokens exceed the configured limit of 272000 tokens. Your messages resulted in 509178 tokens.]
  - [Anthropic, 400, quoted, {type: error, error: {type: invalid_request_error, message: "prompt is too long: 213462 tokens > 200000 maximum"}}]
  - [Anthropic, 413, docs, {type: error, error: {type: request_too_large, message: Request exceeds the maximum size}}]
  - [Anthropic, 400, quoted, "input length and `max_tokens` exceed context limit: 199900 + 16384 > 200000, decrease input length or `max_tokens` and try again"]
  - [Bedrock, 400, quoted, {message: Input is too long for requested model.}]
  - [Bedrock, 400, recalled, {message: "The model returned the following errors: prompt is too long: 200049 tokens > 200000 maximum"}]
  - [Bedrock, 200, sdk, {error: {type: validationException, message: Input is too long for requested model.}}]
  - [Vertex, 413, recalled, {type: error, error: {type: invalid_request_error, message: Prompt is too long}}]
  - [Vertex, 400, quoted, [{error: {code: 400, message: Unable to submit request because the input token count is 1100000 but model only supports up to 1048576., status: INVALID_ARGUMENT}}]]
  - [Gemini, 400, quoted, [{error: {code: 400, message: The input token count (1205432) exceeds the maximum number of tokens allowed (1048576)., status: INVALID_ARGUMENT}}]]
  - [OpenRouter, 400, quoted, "This endpoint's maximum context length is 256000 tokens. However, you requested about 424983 tokens (358454 of text input, 56529 of tool input, 10000 in the output)."]
  - [OpenRouter, 200, docs, {error: {code: 400, message: Too long., metadata: {error_type: context_length_exceeded}}}]
  - [OpenRouter, 400, recalled, {error: {code: 400, message: Provider returned error, metadata: {raw: '{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 210000 tokens > 200000 maximum"}}'}}}]
  - [xAI, 400, quoted, {code: Client specified an invalid argument, error: This model's maximum prompt length is 131072 but the request contains 140213 tokens.}]
  - [Mistral, 400, quoted, {object: error, message: "Prompt contains 40960 tokens and 0 draft tokens, too large for model with 32768 maximum context length", type: invalid_request_message_error, code: null}]
  - [DeepSeek, 400, quoted, {error: {message: "This model's maximum context length is 65536 tokens. However, you requested 70123 tokens (70123 in the messages, 0 in the completion).", type: invalid_request_error, code: invalid_request_error}}]
  - [Groq, 400, quoted, {error: {message: Please reduce the length of the messages or completion., type: invalid_request_error, param: messages}}]
  - [Together, 400, quoted, The input (516368 tokens) is longer than the model's context length (262144 tokens).]
  - [Together, 403, quoted, "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4097. Given: 5864 `inputs` tokens and 1024 `max_new_tokens`"]
  - [Fireworks, 400, quoted, "The prompt is too long: 203557, model maximum context length: 196607"]
  - [Cerebras, 400, recalled, {message: Please reduce the length of the messages or completion. Current length is 9000 while limit is 8192, type: invalid_request_error, code: context_length_exceeded}]
  - [Moonshot, 400, quoted, "Invalid request: Your request exceeded model token limit: 131072 (requested: 200000)"]
  - [DashScope, 400, quoted, "<400> InternalError.Algo.InvalidParameter: Range of input length should be [1, 30720]"]
  - [Z.ai, 400, quoted, {error: {code: "1261", message: Prompt exceeds max length}}]
  - [MiniMax, 400, quoted, "invalid params, context window exceeds limit (2013)"]
  - [MiniMax, 200, quoted, {base_resp: {status_code: 2013, status_msg: "invalid params, context window exceeds limit"}}]
  - [vLLM, 400, vllm-project/vllm#20409, {object: error, message: "This model's maximum context length is 16384 tokens. However, you requested 122946 tokens (112946 in the messages, 10000 in the completion).", type: BadRequestError, code: 400}]
  - [vLLM, 400, quoted, The decoder prompt (length 9000) is longer than the maximum model length of 8192.]
  - [vLLM, 400, quoted, "This model's maximum context length is 8192 tokens. However, you requested 0 output tokens and your prompt contains at least 8193 input tokens, for a total of at least 8193 tokens."]
  - [SGLang, 400, quoted, {object: error, message: The input (270000 tokens) is longer than the model's context length (262144 tokens)., type: BadRequestError, code: 400}]
  - [SGLang, 400, quoted, Input length (9000 tokens) exceeds the maximum allowed length (8186 tokens).]
  - [TGI, 422, quoted, {error: "Input validation error: `inputs` must have less than 4096 tokens. Given: 5000", error_type: validation}]
  - [llama.cpp, 400, quoted, {error: {code: 400, message: "request (9214 tokens) exceeds the available context size (8192 tokens), try increasing it", type: exceed_context_size_error, n_prompt_tokens: 9214, n_ctx: 8192}}]
  - [Ollama, 400, quoted, prompt too long; exceeded max context length by 100918 tokens]
  - [Ollama, 500, quoted, {error: the input length exceeds the context length}]
  - [LM Studio, 400, quoted, {error: "Trying to keep the first 5210 tokens when context the overflows. However, the model is loaded with context length of only 4096 tokens, which is not enough."}]
  - [LM Studio, 200, quoted, {error: The number of tokens to keep from the initial prompt is greater than the context length}]
  - [LiteLLM, 400, recalled, 'litellm.ContextWindowExceededError: litellm.BadRequestError: AnthropicError - {"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 210000 tokens > 200000 maximum"}}']
  - [LiteLLM, 400, recalled, "litellm.BadRequestError: OpenAIException - Error code: 400 - {'error': {'message': \"This model's maximum context length is 8192 tokens.\"}}"]
  - [LM Studio, 500, quoted, 'Engine protocol predict request returned 400: {"error":{"code":400,"message":"request (15333 tokens) exceeds the available context size (8192 tokens), try increasing it","type":"exceed_context_size_error"}}']
  - [LiteLLM, 400, quoted, "litellm.ContextWindowExceededError: litellm.BadRequestError: litellm._pre_call_checks: Context Window exceeded for given call. No models have a context window large enough."]
  - [a gateway, 400, quoted, "Upstream request failed: [invalid_request_error] The prompt is too long: 1578838, model maximum context length: 1048571"]
  - [LiteLLM, 503, quoted, "litellm.ServiceUnavailableError: litellm.MidStreamFallbackError: litellm.APIConnectionError: APIConnectionError: OpenAIException - Requested token count exceeds the model's maximum context length of 131072 tokens."]

# The prompt fits, and the output limit does not fit beside it. The last field is the most that would fit.
lower_limit:
  - [Anthropic, 400, quoted, "input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000, decrease input length or `max_tokens` and try again", 11760]
  - [OpenRouter, 400, quoted, "This endpoint's maximum context length is 32768 tokens. However, you requested about 65544 tokens (8 of text input, 65536 in the output). Please reduce the length of either one.", 32760]
  - [DeepSeek, 400, quoted, "This model's maximum context length is 65536 tokens. However, you requested 68192 tokens (60000 in the messages, 8192 in the completion). Please reduce the length of the messages or completion.", 5536]
  - [vLLM, 400, vllm-project/vllm#42474, "This model's maximum context length is 128000 tokens. However, you requested 65535 output tokens and your prompt contains at least 62466 input tokens, for a total of at least 128001 tokens.", 65534]
  - [vLLM, 400, quoted, "This model's maximum context length is 32768 tokens. However, you requested 32768 output tokens and your prompt contains 2365 characters (more than 0 characters, which is the upper bound for 0 input tokens).", 32000]
  - [vLLM, 400, recalled, "'max_tokens' or 'max_completion_tokens' is too large: 16384. This model's maximum context length is 32768 tokens and your request has 20000 input tokens (16384 > 32768 - 20000).", 12768]
  - [SGLang, 400, quoted, "Requested token count exceeds the model's maximum context length of 262144 tokens. You requested a total of 271206 tokens: 9062 tokens from the input messages and 262144 tokens for the completion.", 253082]
  - [LiteLLM, 400, quoted, 'litellm.ContextWindowExceededError: litellm.BadRequestError: ContextWindowExceededError: Hosted_vllmException - {"error":{"message":"This model''s maximum context length is 272144 tokens. However, you requested 32000 output tokens and your prompt contains at least 240145 input tokens"}}', 31999]
  - [TGI, 200, quoted, {error: "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096. Given: 6 `inputs` tokens and 4091 `max_new_tokens`", error_type: validation}, 4090]

content_filter:
  - [OpenAI, 400, recalled, {error: {message: "Invalid prompt: your prompt was flagged as potentially violating our usage policy.", type: invalid_request_error, code: invalid_prompt}}]
  - [OpenAI, 200, sdk, {error: {code: bio_policy, message: Blocked.}}]
  - [OpenAI, 200, sdk, {error: {code: misalignment_policy_violation, message: Blocked.}}]
  - [Azure, 400, quoted, {error: {message: The response was filtered due to the prompt triggering Azure OpenAI's content management policy., param: prompt, code: content_filter, status: 400}}]
  - [Anthropic, 400, quoted, {type: error, error: {type: invalid_request_error, message: Output blocked by content filtering policy}}]
  - [Anthropic, 200, quoted, {type: error, error: {type: invalid_request_error, message: Output blocked by content filtering policy}}]
  - [OpenRouter, 403, docs, {error: {code: 403, message: 'org/model requires moderation on OpenAI. Your input was flagged for "violence".', metadata: {reasons: [violence], flagged_input: my spend limit per day}}}]
  - [xAI, 403, quoted, {code: The caller does not have permission to execute the specified operation, error: "Content violates usage guidelines. Failed check: SAFETY_CHECK_TYPE_BIO"}]
  - [Moonshot, 400, quoted, {error: {type: content_filter, message: The request was rejected because it was considered high risk}}]
  - [DashScope, 400, quoted, {error: {code: data_inspection_failed, message: Input text data may contain inappropriate content., type: data_inspection_failed}}]
  - [DashScope, 200, quoted, {error: {code: data_inspection_failed, message: Output data may contain inappropriate content., type: data_inspection_failed}}]
  - [DeepSeek, 400, quoted, {error: {message: Content Exists Risk, type: invalid_request_error}}]
  - [Z.ai, 400, recalled, {error: {code: "1301", message: System detected potentially unsafe or sensitive content in input or generation.}}]
  - [MiniMax, 422, quoted, {type: error, error: {type: unprocessable_entity_error, message: input new_sensitive (1026)}}]
  - [MiniMax, 200, quoted, {type: error, error: {type: api_error, message: output new_sensitive (1027)}}]
  - [LiteLLM, 400, recalled, "litellm.BadRequestError: litellm.ContentPolicyViolationError: AzureException - The response was filtered due to the prompt triggering Azure OpenAI's content management policy."]

malformed_call:
  - [Groq, 400, quoted, {error: {message: Failed to call a function. Please adjust your prompt., type: invalid_request_error, code: tool_use_failed, failed_generation: insufficient_quota}}]
  - [Groq, 200, recalled, {error: {message: "tool call validation failed: attempted to call tool 'x'", type: invalid_request_error, code: tool_use_failed, status_code: 400}}]
  - [Ollama, 500, recalled, {error: {message: "error parsing tool call: raw='{\"a\": credit balance is too low', err=invalid character", type: api_error}}]
  - [Ollama, 500, ollama/ollama#16810, "XML syntax error on line 8: element <function> closed by </parameter>"]
  - [Ollama, 200, continuedev/continue#10896, {error: "failed to parse XML: XML syntax error on line 1: element <tool_call> closed by </arg_value>"}]
  - [Ollama, 200, continuedev/continue#10896, {error: expected element type <function> but have <parameter>}]
  - [LiteLLM, 400, quoted, 'litellm.BadRequestError: GroqException - {"error":{"message":"Tool choice is none, but model called a tool","type":"invalid_request_error","code":"tool_use_failed"}}']
  - [llama.cpp, 500, ggml-org/llama.cpp#23838, {error: {code: 500, message: "Failed to parse input at pos 395: <|tool_call_start|>[search(query='x')]", type: server_error}}]
  - [llama.cpp, 200, ggml-org/llama.cpp#27025, {error: {code: 500, message: The model produced output that does not match the expected peg-native format, type: server_error}}]

output_limit:
  - [Ollama, 500, ollama/ollama#18374, {error: "prediction aborted, token repeat limit reached"}]

# These are waited for by the clock.
busy:
  - [OpenAI, 429, quoted, {error: {message: "Rate limit reached for gpt-5 in organization org-x on tokens per min (TPM): Limit 30000, Used 25000, Requested 8000.", type: tokens, code: rate_limit_exceeded}}]
  - [OpenAI, 200, sdk, {error: {code: rate_limit_exceeded, message: Slow down.}}]
  - [OpenAI, 200, recalled, {error: {type: service_unavailable_error, code: server_is_overloaded, message: Our servers are currently overloaded.}}]
  - [Azure, 429, quoted, {error: {code: "429", message: Requests to the ChatCompletions_Create Operation have exceeded token rate limit of your current OpenAI S0 pricing tier.}}]
  - [Anthropic, 429, quoted, {type: error, error: {type: rate_limit_error, message: "This request would exceed your organization's rate limit of 30,000 input tokens per minute. Reduce the prompt length or the maximum tokens requested."}}]
  - [Anthropic, 529, quoted, {type: error, error: {type: overloaded_error, message: Overloaded}}]
  - [Anthropic, 200, quoted, {type: error, error: {type: overloaded_error, message: Overloaded}}]
  - [Bedrock, 429, quoted, {message: "Too many tokens, please wait before trying again."}]
  - [Bedrock, 200, sdk, {error: {type: throttlingException, message: Slow down.}}]
  - [Bedrock, 200, sdk, {error: {type: serviceUnavailableException, message: Try later.}}]
  - [Vertex, 429, quoted, [{error: {code: 429, message: Resource exhausted. Please try again later., status: RESOURCE_EXHAUSTED}}]]
  - [Gemini, 429, quoted, [{error: {code: 429, message: "You exceeded your current quota, please check your plan and billing details.\n* Quota exceeded for metric: generate_content_free_tier_input_token_count, limit: 10, model: gemini-2.5-flash", status: RESOURCE_EXHAUSTED, details: [{violations: [{quotaId: GenerateRequestsPerMinutePerProjectPerModel-FreeTier}]}]}}]]
  - [Gemini, 503, recalled, [{error: {code: 503, message: The model is overloaded. Please try again later., status: UNAVAILABLE}}]]
  - [OpenRouter, 402, aiosbrain/aios-team-brain#658, {error: {code: 402, message: "This request would exceed your available credits given your current in-flight requests. Retry after in-flight requests settle, or add credits.", metadata: {reason: in_flight_budget_exhausted, limit_source: openrouter_in_flight_budget}}}]
  - [OpenRouter, 200, quoted, {error: {code: 402, metadata: {reason: in_flight_budget_exhausted}}}]
  - [OpenRouter, 429, invented, {error: {code: 429, message: Provider returned error, metadata: {raw: '{"error":{"code":"insufficient_quota","message":"Tokens per day limit exceeded"}}'}}}]
  - [Mistral, 429, quoted, {object: error, message: Rate limit exceeded, type: rate_limited}]
  - [DeepSeek, 503, docs, {error: {message: Server Overloaded, type: server_error}}]
  - [Groq, 429, crewAIInc/crewAI#494, {error: {message: "Rate limit reached for model `llama3-70b-8192` in organization `org_123` on tokens per minute (TPM): Limit 5000, Used 5747, Requested ~4251. Please try again in 59.977s.", type: tokens, code: rate_limit_exceeded}}]
  - [Together, 503, docs, Engine Overloaded]
  - [Cerebras, 429, quoted, {message: Tokens per minute limit exceeded - too many tokens processed., type: too_many_tokens_error, param: quota, code: token_quota_exceeded}]
  - [Moonshot, 429, quoted, {error: {type: engine_overloaded_error, message: "The engine is currently overloaded, please try again later"}}]
  - [DashScope, 429, can1357/oh-my-pi#8476, {error: {code: insufficient_quota, type: insufficient_quota, message: "You exceeded your current quota, please check your plan and billing details. For details, see: https://help.aliyun.com/zh/model-studio/error-code#token-limit"}}]
  - [Z.ai, 429, quoted, {error: {code: "1302", message: Rate limit reached for requests}}]
  - [MiniMax, 200, docs, {base_resp: {status_code: 1002, status_msg: rate limit}}]
  - [TGI, 429, recalled, {error: Model is overloaded, error_type: overloaded}]
  - [llama.cpp, 503, recalled, {error: {code: 503, message: Loading model, type: unavailable_error}}]
  - [a gateway, 503, invented, No replica with this context length is available.]
  - [a gateway, 503, invented, The load exceeds the context window capacity of all replicas. Try again.]

# These are retried --max-retries times.
outage:
  - [OpenAI, 200, sdk, {error: {code: server_error, message: The server had an error.}}]
  - [Anthropic, 500, quoted, {type: error, error: {type: api_error, message: Internal server error}}]
  - [Anthropic, 200, sdk, {type: error, error: {type: api_error, message: Internal server error}}]
  - [Gemini, 500, quoted, [{error: {code: 500, message: Internal error encountered., status: INTERNAL}}]]
  - [Bedrock, 200, sdk, {error: {type: modelStreamErrorException, message: The stream broke.}}]
  - [Bedrock, 424, recalled, {message: The system encountered an unexpected error during processing. Try your request again.}]
  - [OpenRouter, 200, docs, {error: {code: 502, message: Your chosen model is down}}]
  # The requests in flight share this cache, so the same request may fit later.
  - [llama.cpp, 500, recalled, {error: {code: 500, message: Context size has been exceeded., type: server_error}}]
  - [Ollama, 500, invented, The model needs more memory than there is. Try a smaller context length.]

no_credit:
  - [OpenAI, 429, docs, {error: {message: No credits remain., type: insufficient_quota, code: credit_balance_exhausted}}]
  - [OpenAI, 200, quoted, {error: {message: You exceeded your current quota, type: insufficient_quota, code: insufficient_quota}}]
  - [Anthropic, 400, quoted, {type: error, error: {type: invalid_request_error, message: Your credit balance is too low to access the Anthropic API.}}]
  - [Anthropic, 402, sdk, {type: error, error: {type: billing_error, message: The payment failed.}}]
  - [OpenRouter, 402, can1357/oh-my-pi#9569, {error: {code: 402, message: "This request requires more credits, or fewer max_tokens. You requested up to 65536 tokens, but can only afford 30104."}}]
  - [xAI, 429, quoted, {code: Some resource has been exhausted, error: Your team 0000 has either used all available credits or reached its monthly spending limit.}]
  - [xAI, 403, quoted, {code: Forbidden, error: Your team has either used all available credits or reached its monthly spending limit.}]
  - [DeepSeek, 402, docs, Insufficient Balance]
  - [Cerebras, 402, quoted, {message: Payment required to access this resource. Visit your billing tab., type: payment_required_error, code: payment_required}]
  - [Moonshot, 429, quoted, {error: {message: Your account org-x is suspended due to insufficient balance, type: exceeded_current_quota_error}}]
  - [DashScope, 400, tencentmusic/supersonic#1572, {error: {message: "Access denied, please make sure your account is in good standing.", code: Arrearage}}]
  - [Z.ai, 429, quoted, {error: {code: "1113", message: 余额不足或无可用资源包,请充值。}}]
  - [MiniMax, 200, quoted, {base_resp: {status_code: 1008, status_msg: insufficient balance}}]
  - [LiteLLM, 429, recalled, "litellm.RateLimitError: RateLimitError: OpenAIException - You exceeded your current quota, please check your plan and billing details. For more information on this error, read the docs: https://platform.openai.com/docs/guides/error-codes/api-errors."]

quota:
  - [OpenAI, 429, docs, {error: {message: Limit reached., type: insufficient_quota, code: project_spend_limit_exceeded}}]
  - [OpenAI, 429, docs, {error: {message: Limit reached., type: insufficient_quota, code: organization_usage_limit_exceeded}}]
  - [Anthropic, 400, docs, {type: error, error: {type: invalid_request_error, message: You have reached your specified workspace API usage limits. You will regain access on 2027-02-01 at 00:00 UTC.}}]
  - [Anthropic, 429, docs, {type: error, error: {type: rate_limit_error, message: Usage is paused., details: {error_code: enforced_spend_limit_reached}}}]
  - [Bedrock, 429, quoted, {message: "Too many tokens per day, please wait before trying again."}]
  - [Gemini, 429, quoted, [{error: {code: 429, message: Quota exceeded, status: RESOURCE_EXHAUSTED, details: [{violations: [{quotaId: GenerateRequestsPerDayPerProjectPerModel-FreeTier}]}, {retryDelay: 20s}]}}]]
  - [Gemini, 429, UKGovernmentBEIS/inspect_ai#3215, [{error: {code: 429, message: "You exceeded your current quota.\n* Quota exceeded for metric: generate_content_free_tier_requests, limit: 0, model: gemini-2.5-pro", status: RESOURCE_EXHAUSTED}}]]
  - [OpenRouter, 403, quoted, Key limit exceeded (monthly limit)]
  - [OpenRouter, 429, quoted, "Rate limit exceeded: free-models-per-day"]
  - [Groq, 429, continuedev/continue#10920, "Rate limit reached for model `llama-3.3-70b-versatile` in organization `org_x` service tier `on_demand` on tokens per day (TPD): Limit 100000, Used 97050, Requested 3619. Please try again in 9m38.016s."]
  - [Fireworks, 412, quoted, "Account x is suspended, possibly due to reaching the monthly spending limit or failure to pay past invoices."]
  - [Cerebras, 429, quoted, {message: Tokens per day limit exceeded - too many tokens processed., type: too_many_tokens_error, param: quota, code: token_quota_exceeded}]
  - [Moonshot, 429, quoted, Your account org-x request reached organization TPD rate limit]
  - [Z.ai, 429, quoted, {error: {code: "1308", message: Usage limit reached for 5 hour.}}]
  - [Ollama, 429, quoted, {error: "you have reached your session usage limit, upgrade for higher limits"}]
  - [LiteLLM, 400, quoted, {error: {message: "Budget has been exceeded! Current cost: 9.87, Max budget: 9.0", type: budget_exceeded, code: "400"}}]

# One request is above the limit for a minute, so it is never sent again.
over_rate_limit:
  - [OpenAI, 429, TheR1D/shell_gpt#653, {error: {message: "Request too large for gpt-4o in organization org-x on tokens per min (TPM): Limit 30000, Requested 31538. The input or output tokens must be reduced in order to run successfully.", type: tokens, code: rate_limit_exceeded}}]
  - [Groq, 413, continuedev/continue#10218, {error: {message: "Request too large for model `llama-3.3-70b-versatile` in organization `org_x` service tier `on_demand` on tokens per minute (TPM): Limit 12000, Requested 14137, please reduce your message size and try again.", type: tokens, code: rate_limit_exceeded}}]

# The request or the set-up is wrong, and the model is not to blame.
rejected:
  - [Anthropic, 400, quoted, "max_tokens: 64000 > 32000, which is the maximum allowed number of output tokens"]
  - [Bedrock, 400, recalled, {message: The maximum tokens you requested exceeds the model limit of 32768. Try again with a maximum tokens value that is lower than 32768.}]
  - [vLLM, 400, recalled, max_tokens=64000 cannot be greater than max_model_len=32768.]
  - [SGLang, 400, quoted, "max_completion_tokens is too large: 64000.This model supports at most 32768 completion tokens."]
  - [Groq, 400, recalled, "`max_tokens` must be less than or equal to `8192`, the maximum value for `max_tokens` is less than the `context_window` for this model"]
  - [OpenRouter, 400, docs, {error: {code: 400, message: A message has an unsupported role., metadata: {error_type: invalid_prompt}}}]
  - [OpenAI, 400, recalled, {error: {message: "Unsupported parameter: 'temperature' is not supported with this model.", type: invalid_request_error, code: unsupported_parameter}}]
  - [Anthropic, 200, sdk, {type: error, error: {type: invalid_request_error, message: No.}}]
  - [llama.cpp, 500, recalled, {error: {code: 500, message: "Jinja Exception: Conversation roles must alternate user/assistant/user/assistant/...", type: server_error}}]
