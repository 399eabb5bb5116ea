version: 1
prompt: Tell the team about the release and remove the old bundle.
steps:
  - say: I have three messages to send and one file to delete. You can answer each one separately.
    calls:
      - tool: send_message
        arguments: {to: support@example.com, text: "Version 2.0 ships today. Expect questions about the new settings file."}
      - tool: send_message
        arguments: {to: design@example.com, text: "Version 2.0 ships today. Could you refresh the screenshots this week?"}
      - tool: send_message
        arguments: {to: everyone@example.com, text: "Version 2.0 ships today. Please hold other deploys until tomorrow."}
      - tool: delete_file
        arguments: {path: build/app.js}
      - tool: search_docs
        arguments: {query: release}
    denied:
      - say: Understood. I'll leave out what you denied. The lines above show what came of each call.
  - say: That is the whole batch. The lines above show which calls ran and which were skipped.
