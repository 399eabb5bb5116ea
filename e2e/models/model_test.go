package models

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

const (
	contextTokens = 16384
	closing       = "That is done."
	endOfTurn     = "<|im_end|>"
	// agentsTurn is what both templates put between the last message and the reply.
	agentsTurn = endOfTurn + "\n<|im_start|>assistant\n"
)

func toolCall(name, arguments string) string {
	return "<tool_call>\n" + `{"name": "` + name + `", "arguments": ` + arguments + "}\n</tool_call>"
}

// script gives the pieces of the model's reply by how the last message ends. No two pieces are the same.
var script = map[string][]string{
	"note":             {"I will", " write it.\n", toolCall("write_file", `{"path": "note.txt", "content": "hello"}`)},
	"log":              {toolCall("read_file", `{"path": "big.log"}`)},
	"mistake":          {toolCall("no_such_tool", `{}`)},
	"hello":            {"Hello", " there."},
	"</tool_response>": {closing},
}

// The same chat template, ChatML with Hermes' tool calls, for llama.cpp and for Ollama.
const (
	jinjaTemplate = `{% if tools %}{{ '<|im_start|>system\n<tools>\n' }}{% for tool in tools %}{{ tool | tojson }}{{ '\n' }}{% endfor %}` +
		`{{ '</tools><|im_end|>\n' }}{% endif %}{% for m in messages %}` +
		`{% if m.role == 'tool' %}{{ '<|im_start|>user\n<tool_response>\n' + m.content + '\n</tool_response>' }}` +
		`{% else %}{{ '<|im_start|>' + m.role + '\n' }}{% if m.content %}{{ m.content }}{% endif %}` +
		`{% if m.tool_calls %}{% for call in m.tool_calls %}{{ '<tool_call>\n{"name": "' + call.function.name + '", "arguments": ' }}` +
		`{{ call.function.arguments | tojson }}{{ '}\n</tool_call>' }}{% endfor %}{% endif %}` +
		`{% endif %}{{ '<|im_end|>\n' }}{% endfor %}{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}`
	goTemplate = `{{ if .Tools }}<|im_start|>system
<tools>
{{ range .Tools }}{{ . }}
{{ end }}</tools><|im_end|>
{{ end }}{{ range .Messages }}{{ if eq .Role "tool" }}<|im_start|>user
<tool_response>
{{ .Content }}
</tool_response>{{ else }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if .ToolCalls }}<tool_call>
{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{ end }}</tool_call>{{ end }}{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
`
	goTemplateWithoutTools = `{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
`
)

// writeModel saves the script as a model of the llama architecture, and returns its path.
//
// Attention and feed-forward weights are zero, so the next token depends on the last one alone. Each
// scripted token has a dimension of its own, which the output layer maps to its successor. All others
// share one that leads to the end of the turn. A tokenizer matches its longest special token first, so
// a message's ending together with the opening of the reply is one token, which picks the reply.
func writeModel(t *testing.T) string {
	const width = 64
	const normal, unknown, control, userDefined, oneByte int32 = 1, 2, 3, 4, 6
	const end = 2
	tokens, types := []string{"<unk>", "<s>", endOfTurn, "▁"}, []int32{unknown, control, control, normal}
	for b := range 256 {
		tokens, types = append(tokens, fmt.Sprintf("<0x%02X>", b)), append(types, oneByte)
	}
	next := map[int]int{}
	for _, ending := range slices.Sorted(maps.Keys(script)) {
		for i, piece := range append([]string{ending + agentsTurn}, script[ending]...) {
			if i > 0 {
				next[len(tokens)-1] = len(tokens)
			}
			tokens, types = append(tokens, piece), append(types, userDefined)
		}
	}

	zeros := func(rows int) (matrix [][]float32) {
		for range rows {
			matrix = append(matrix, make([]float32, width))
		}
		return matrix
	}
	embedding, output, dimensions := zeros(len(tokens)), zeros(len(tokens)), 0
	for token := range tokens {
		dimension, successor := 0, end
		if scripted, ok := next[token]; ok {
			dimensions++
			dimension, successor = dimensions, scripted
		}
		embedding[token][dimension], output[successor][dimension] = 1, 10
	}
	tensors := []tensor{{"token_embd.weight", embedding}, {"output.weight", output}}
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		tensors = append(tensors, tensor{name + ".weight", [][]float32{slices.Repeat([]float32{1}, width)}})
	}
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
		tensors = append(tensors, tensor{"blk.0." + name + ".weight", zeros(width)})
	}

	path := filepath.Join(t.TempDir(), "scripted.gguf")
	write(t, path, string(gguf(map[string]any{
		"general.architecture": "llama", "general.name": "scripted", "general.file_type": 0,

		"llama.context_length": contextTokens, "llama.embedding_length": width, "llama.feed_forward_length": width,
		"llama.block_count": 1, "llama.attention.head_count": 1, "llama.attention.head_count_kv": 1,
		"llama.rope.dimension_count": width, "llama.attention.layer_norm_rms_epsilon": float32(1e-5),

		"tokenizer.ggml.model": "llama", "tokenizer.ggml.add_space_prefix": false, "tokenizer.chat_template": jinjaTemplate,
		"tokenizer.ggml.tokens": tokens, "tokenizer.ggml.token_type": types, "tokenizer.ggml.scores": make([]float32, len(tokens)),
		"tokenizer.ggml.unknown_token_id": 0, "tokenizer.ggml.bos_token_id": 1, "tokenizer.ggml.eos_token_id": end,
	}, tensors)))
	return path
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}
