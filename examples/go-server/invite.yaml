version: 1
prompt: Invite our new designer.
steps:
  - say: I'll send the invitation.
    calls:
      - tool: invite
        arguments: {email: designer@example.com, note: Welcome to the team!}
    denied:
      - say: Understood. Nobody was invited.
  - say: That is done.
