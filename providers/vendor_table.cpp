#include "providers/vendor_table.hpp"

namespace tenon::providers {
namespace {

using Switch = ReasoningSwitch;

constexpr Quirks mistral{.session_header = "x-affinity",
                         .cache_key = true,
                         .no_stream_options = true,
                         .no_user_after_tool = true,
                         .nine_character_ids = true};
constexpr Quirks zai{.reasoning_switch = Switch::thinking, .eager_arguments = true, .keep_thinking = true};
constexpr Quirks qwen{.reasoning_switch = Switch::enable_thinking};
constexpr Quirks templated{.reasoning_switch = Switch::chat_template};

constexpr Route opencode_routes[] = {
    {"claude-", &anthropic_format, "/anthropic"},
    {"gemini-", &gemini_format, "/google"},
    {"gpt-", &responses_format, "/openai/v1"},
    {"grok-", &responses_format, "/openai/v1"},
    {"", &chat_format, "/openai/v1"},
};

constexpr Vendor table[] = {
    {.name = "anthropic",
     .url = "https://api.anthropic.com/v1",
     .format = &anthropic_format,
     .quirks = {.eager_arguments = true}},
    {.name = "openai",
     .url = "https://api.openai.com/v1",
     .format = &responses_format,
     .quirks = {.cache_key = true, .max_completion_tokens = true}},
    {.name = "google",
     .url = "https://generativelanguage.googleapis.com/v1beta",
     .format = &gemini_format,
     .stem = "GEMINI"},
    {.name = "openrouter",
     .url = "https://openrouter.ai/api/v1",
     .model = "anthropic/claude-sonnet-5.6",
     .quirks = {.session_header = "x-session-id",
                .reasoning_switch = Switch::object,
                .passes_cache_markers = true,
                .reports_cost = true}},
    {.name = "deepseek",
     .url = "https://api.deepseek.com/v1",
     .quirks = {.reasoning_switch = Switch::thinking, .always_reasoning = true}},
    {.name = "xai",
     .url = "https://api.x.ai/v1",
     .format = &responses_format,
     .quirks = {.reasoning_switch = Switch::absent}},
    {.name = "zai", .url = "https://api.z.ai/api/paas/v4", .stem = "ZHIPU", .quirks = zai},
    {.name = "zai-coding", .url = "https://api.z.ai/api/coding/paas/v4", .model = "glm-5.4", .quirks = zai},
    {.name = "qwen",
     .url = "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
     .stem = "DASHSCOPE",
     .quirks = qwen},
    {.name = "qwen-token-plan",
     .url = "https://token-plan.maas.qwencloudapi.com/compatible-mode/v1",
     .model = "qwen4-max",
     .quirks = qwen},
    {.name = "mistral", .url = "https://api.mistral.ai/v1", .quirks = mistral},
    {.name = "codestral", .url = "https://codestral.mistral.ai/v1", .model = "codestral-latest", .quirks = mistral},
    {.name = "opencode",
     .url = "https://opencode.ai/inference",
     .model = "claude-sonnet-5-6",
     .quirks = {.session_header = "x-opencode-session"},
     .routes = opencode_routes},
    {.name = "groq", .url = "https://api.groq.com/openai/v1"},
    {.name = "cerebras", .url = "https://api.cerebras.ai/v1"},
    {.name = "nvidia", .url = "https://integrate.api.nvidia.com/v1", .quirks = templated},
    {.name = "together",
     .url = "https://api.together.ai/v1",
     .model = "moonshotai/Kimi-K3",
     .quirks = {.reasoning_switch = Switch::object_enabled}},
    {.name = "sambanova", .url = "https://api.sambanova.ai/v1", .model = "gpt-oss-120b"},
    {.name = "cloudflare",
     .url = "https://api.cloudflare.com/client/v4/accounts/{CLOUDFLARE_ACCOUNT_ID}/ai/v1",
     .model = "@cf/openai/gpt-oss-120b",
     .quirks = {.session_header = "x-session-affinity"}},
    {.name = "azure",
     .url = "{AZURE_OPENAI_ENDPOINT}",
     .format = &responses_format,
     .stem = "AZURE_OPENAI",
     .quirks = {.key_header = "api-key", .cache_key = true, .max_completion_tokens = true},
     .root = "/openai/v1"},
    {.name = "ollama-cloud", .url = "https://ollama.com/v1", .model = "gpt-oss:120b"},
    {.name = "omniroute",
     .url = "http://localhost:20128/v1",
     .model = "auto",
     .hosting = Hosting::gateway,
     .looked_for = true},
    {.name = "ollama", .url = "http://localhost:11434/v1", .hosting = Hosting::local, .looked_for = true},
    {.name = "lmstudio", .url = "http://127.0.0.1:1234/v1", .hosting = Hosting::local, .looked_for = true},
    {.name = "llama.cpp",
     .url = "http://127.0.0.1:8080/v1",
     .stem = "LLAMA",
     .hosting = Hosting::local,
     .looked_for = true,
     .quirks = templated},
    {.name = "vllm", .url = "http://127.0.0.1:8000/v1", .hosting = Hosting::local, .quirks = templated},
};

}  // namespace

std::span<const Vendor> vendors() { return table; }

}  // namespace tenon::providers
