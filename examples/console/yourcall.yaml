version: 1
listen: 127.0.0.1:8080
origins: [http://127.0.0.1:3000]
auth:
  url: http://127.0.0.1:3000/whoami
agent:
  provider: ai-sdk
  url: http://127.0.0.1:3000/api/chat
  headers: {Authorization: "Bearer ${AGENT_KEY}"}
  name: Copper
  consent: false
tools:
  lookup_order:
    effect: reads
    sentence: {en: "Look up order {order}", de: "Bestellung {order} nachschlagen"}
    labels: {order: {en: Order, de: Bestellung}}
  refund_order:
    effect: spends
    target: order
    amount: amount
    currency: currency
    remember: false
    sentence: {en: "Refund {amount} for order {order}", de: "{amount} für Bestellung {order} erstatten"}
    labels:
      order: {en: Order, de: Bestellung}
      amount: {en: Amount, de: Betrag}
      currency: {en: Currency, de: Währung}
