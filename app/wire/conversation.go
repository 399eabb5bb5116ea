package wire

// Limits of a list of conversations.
const (
	MaxConversations = 200 // in one list
	TitleCharacters  = 80  // in a title
)

// Conversation is an item in a person's list of chats.
type Conversation struct {
	ID      string `json:"id"`
	Title   string `json:"title"`   // the start of its first message, on one line
	Updated int64  `json:"updated"` // in milliseconds since 1970
}
