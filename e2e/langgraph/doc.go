// Package langgraph counts how often a LangGraph agent runs its tool behind --provider ag-ui, for
// each way in which a person can answer. The ordinary tests use a mock. Those behind the build tag
// real use LangGraph's own packages, from this folder's package.json.
//
// Both agents answer the message "SCHEMA NOTE…" with one call of save_note for each note, and ask
// about each in an interrupt. SCHEMA is none, boolean or approved. The tool tests the answer for
// truth, or with the last schema its approved field, and appends the note to the file runs. To
// anything else, a result included, they say "Heard: " and repeat it.
package langgraph
