// Package frameworks counts how often an agent runs its tool behind --provider ag-ui, for each way in
// which a person can answer. The agents are built with Mastra, LangGraph and LangChain, from this
// folder's package.json.
//
// Their model is a script. It answers the message "SCHEMA NOTE…" with one call for each note, of the
// tool that needs approval or, for a note "TOOL:NAME", of that tool. SCHEMA is none, boolean or
// approved, and is the responseSchema of the agent that sets one. A tool appends its note to the file
// runs. To anything else, results included, the model says "Heard: " and repeats it.
package frameworks
