version: 1
prompt: Order A-1042 arrived broken. Please refund it.
steps:
  - say: I'm sorry about that. I can refund the order in full, once you have checked the amount.
    calls:
      - tool: refund
        arguments: {order: A-1042, amount: 49.99, currency: USD}
    denied:
      - say: Understood. No money has moved. Tell me the right amount, or whether to offer a replacement.
  - say: The line above records the refund request, with its amount and its result.
