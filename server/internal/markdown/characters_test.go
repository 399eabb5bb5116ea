package markdown

import (
	"slices"
	"strings"
	"testing"

	"github.com/yourcall/yourcall/app/words"
)

// expect checks a reply's blocks and speech when it comes whole, byte by byte, and in two pieces
// divided at each byte.
func expect(t *testing.T, source, shown, spoken string) {
	t.Helper()
	for first := 0; first <= len(source); first++ {
		sizes := []int{first, len(source)}
		size := func() int { n := sizes[0]; sizes = sizes[1:]; return n }
		if first == 0 {
			size = every(1)
		}
		got := play(source, size)
		if blocks, speech := outline(got.blocks), strings.Join(got.sentences, "¦"); blocks != shown || speech != spoken {
			t.Errorf("%q divided at %d\n shows %q\n   not %q\n  says %q\n   not %q", source, first, blocks, shown, speech, spoken)
			return
		}
	}
}

func TestTextThatOnlyLooksLikeMarksStays(t *testing.T) {
	for _, source := range []string{
		"Wait 3~5 days, or 10~14 abroad.", "About ~5 or ~10~ in ~/a and ~/b", "3~~5 or 10~~14", "好的~谢谢~",
		"2*3*4 = 24", "a*b + c*d", "2 * 3 * 4", "x**2 + y**2", "2**10 and 2**-3", "(a+b)*(c+d)*(e+f)", "5*(3+2)*4", "长*宽*高", "3个*5元*2",
		"*.go and *.js", "**/*.go and **/*.js", "src/**/a and lib/**/b", "**/node_modules/**", "*.tar.* or *_test.* or a*", "/* a */ and /*b*/",
		`COUNT(*) and SUM(*), "*" or "*"`, "f(*args, **kwargs)", "char *p, **q", "0 * * * *", "a.*b.*c", "A* and B*", "*p = a*b",
		"snake_case_name and other_name", "__init__ and __main__", "pkg/__init__.py, obj.__dict__", "_my_var_ and _a_b", "{a}_{i} + {b}_{j}",
		`C:\Users\me\.config\_new_\*.log`, `C:\*.log and D:\_a`, `\\server\share\$x`, `..\..\#1`, `C:\My Docs\_x`, `logs\*.txt`, "rm *~ a*", `%TEMP%\*`, `^\d+\.\d+\$`, `a\.b \{c\} \"d\" \\ e`,
		"List<String> and <T>, a < b > c", "<std::vector> <xs:element> <user@host>", "Anna <a@x.test>", "a<br>b <think>c</think>",
		"It is $5 and $10, or $5-$10", "From 5$ to 6$", "$HOME and $PATH", "US$5 or CA$7", `handlers[name](event) and row["id"]`,
		"Use postgres://u@h/db or file:///etc/hosts", "**Never closed", "a ` b",
		">= 10 is bad", ">5 items", ">$5 each", ">-1.5 or so", "char *p and char* q", "Node *a and Node* b", "int **a or int** b", "*p is a char* too",
		"_id and user_", "_id is not user_", "_old or new_", "****1234****", "***-**-1234", `HKLM\*`, `HKCU:\* and DOMAIN\*`,
	} {
		expect(t, source, "<p:"+source+">", source)
	}
}

func TestRepliesAreShownAndSpokenWhole(t *testing.T) {
	const head, heard = "<table:<thead:<tr:<th:a><th:b>>><tbody:<tr:", "Table with columns: a, b.¦Row 1: "
	for _, c := range [][3]string{
		{"The area is \\(a^*b^*\\).\n\n$$\ny\n=\nx\n- 1\n$$\n", "<p:The area is <math:\\(a^*b^*\\)>.><p:<math:$$\ny\n=\nx\n- 1\n$$>>", `The area is \(a^*b^*\).¦$$ y = x - 1 $$`},
		{"So \\[\na *b* \\\\\n+ c\n\\]\n- d", "<p:So <math:\\[\na *b* \\\\\n+ c\n\\]>><ul:<li:d>>", `So \[ a *b* \\ + c \]¦d`},
		{"1. Sum:\n   $$\n   a\n   - b\n   $$\n2. c", "<ol 1:<li:Sum:\n<math:$$\na\n- b\n$$>><li:c>>", "1. Sum: $$ a - b $$¦2. c"},
		{"\\begin{align}\na\n=\nb\n\\end{align}", "<p:<math:\\begin{align}\na\n=\nb\n\\end{align}>>", `\begin{align} a = b \end{align}`},
		{"If $n! *a* \\_$ and $$x _y_$$, **$5** or *$10*", "<p:If <math:$n! *a* \\_$> and <math:$$x _y_$$>, <strong:$5> or <em:$10>>", `If $n! *a* \_$ and $$x _y_$$, $5 or $10`},
		{"$$\n\ny\n=\n\n- 1\n\n$$\n\n**b**", "<p:<math:$$\ny\n=\n- 1\n$$>><p:<strong:b>>", "$$ y = - 1 $$¦b"},
		{"1. a\n\\[\nx\n- 1\n\\]\n2. b", "<ol 1:<li:a\n<math:\\[\nx\n- 1\n\\]>><li:b>>", `1. a \[ x - 1 \]¦2. b`},
		{"$$\na\n\n# b", "<p:<math:$$\na>><h1:b>", "$$ a¦b"},
		{"$a *b* c$5", "<p:$a <em:b> c$5>", "$a b c$5"},
		{"- Price: $$\n- Next", "<ul:<li:Price: $$><li:Next>>", "Price: $$¦Next"},
		{"Use `$$`:\n- a", "<p:Use <code:$$>:><ul:<li:a>>", "Use $$:¦a"},

		{"**提醒：**明天放假。これは**「大切」**です。\n", "<p:<strong:提醒：>明天放假。これは<strong:「大切」>です。>", "提醒：明天放假。¦これは「大切」です。"},
		{"**중요(x)**입니다 使用**API**接口 ~~「旧」~~新", "<p:<strong:중요(x)>입니다 使用<strong:API>接口 <del:「旧」>新>", "중요(x)입니다 使用API接口 Struck out: 「旧」 (end of struck text)新"},
		{"***a*** **.env** **src/** __b c__ _d_ (*e*) **2*3** **f**s", "<p:<em:<strong:a>> <strong:.env> <strong:src/> <strong:b c> <em:d> (<em:e>) <strong:2*3> <strong:f>s>", "a .env src/ b c d (e) 2*3 fs"},
		{"**Note:**text", "<p:<strong:Note:>text>", "Note:text"},
		{"*a b*c d", "<p:*a b*c d>", "*a b*c d"},
		{"1\\. \\*a\\* b\\_c \\$5", "<p:1. *a* b_c $5>", "1. *a* b_c $5"},
		{"In C:\\temp\\\nnow", "<p:In C:\\temp\\<br:>now>", `In C:\temp\ now`},
		{"`**/*.go` `a\\\"b` `http://x.test`", "<p:<code:**/*.go> <code:a\\\"b> <code:http://x.test>>", `**/*.go a\"b http://x.test`},

		{"请看https://example.com/help，然后重试。\n", "<p:请看<a https://example.com/help:https://example.com/help>，然后重试。>", "请看link，然后重试。"},
		{"看http://x.test/a然后http://x.test/wiki/北京。", "<p:看<a http://x.test/a:http://x.test/a>然后<a http://x.test/wiki/北京:http://x.test/wiki/北京>。>", "看link然后link。"},
		{"(http://x.test/é_(b)), \"http://localhost:80/_a_\".", `<p:(<a http://x.test/é_(b):http://x.test/é_(b)>), "<a http://localhost:80/_a_:http://localhost:80/_a_>".>`, `(link), "link".`},
		{"**http://x.test**: _www.x.test_", "<p:<strong:<a http://x.test:http://x.test>>: <em:<a http://www.x.test:www.x.test>>>", "link: link"},
		{"Before ![](data:image/png;base64,iVBORw0KGgo=) after.\n", "<p:Before <image:Image> after.>", "Before Image after."},
		{"![a *cat*](http://x.test/c)", "<p:<a http://x.test/c:<image a cat:Image: a cat>>>", "Image: a cat"},

		{"| a | b |\n|---|---|\n| `ls | wc -l` | skips hidden files |\n", head + "<td:<code:ls | wc -l>><td:skips hidden files>>>>", heard + "ls | wc -l, skips hidden files."},
		{"a|b\n-|-\n| 1 | 2 | **3** | 4 |", head + "<td:1><td:2 | <strong:3> | 4>>>>", heard + "1, 2 | 3 | 4."},
		{"a|b\n-|-\n| $|x|$ | c<br>d<BR />`<br>` |", head + "<td:<math:$|x|$>><td:c<br:>d<br:><code:<br>>>>>>", heard + "$|x|$, c; d; <br>."},
		{"a|b\n-|-\n| | $5 |\n|$6|$7|", head + "<td:><td:$5>><tr:<td:$6><td:$7>>>>", heard + "blank, $5.¦Row 2: $6, $7."},
		{"3. a\n   1. b\n4. [x] c\n5.\n6. d", "<ol 3:<li:a<ol 1:<li:b>>><li:[x] c><li:><li:d>>", "3. a¦1. b¦4. Checked: c¦5.¦6. d"},
		{"42.", "<ol 42:<li:>>", "42."},
		{"2. Build\n5. Deploy\n6. Rest\n6. Tie", "<ol 2:<li:Build><li 5:Deploy><li:Rest><li 6:Tie>>", "2. Build¦5. Deploy¦6. Rest¦6. Tie"},
		{"1. a\n1. b\n1. c", "<ol 1:<li:a><li:b><li:c>>", "1. a¦2. b¦3. c"},
		{"5\n=\n6", "<p:5\n=\n6>", "5 = 6"},
		{"5\n-\n6\n--\n7", "<p:5\n-\n6\n--\n7>", "5 - 6 -- 7"},
		{"10\n- 3\n+ $4\n> 2", "<p:10\n- 3\n+ $4\n> 2>", "10 - 3 + $4 > 2"},
		{"Title\n===\nStep 1\n- 3 eggs\n- 10\n  - 4", "<h1:Title><p:Step 1><ul:<li:3 eggs><li:10<ul:<li:4>>>>", "Title¦Step 1¦3 eggs¦10¦4"},
		{">a\n>= 5\n\n> 5 b", "<blockquote:<p:a\n>= 5>><blockquote:<p:5 b>>", "a >= 5¦5 b"},
		{"An int *must* be _very small_, *int* MY\\_VAR", "<p:An int <em:must> be <em:very small>, <em:int> MY_VAR>", "An int must be very small, int MY_VAR"},
		{"[call me](tel:+123) or [*f*](./a.go), [b.go](b.go)", "<p:call me (tel:+123) or <link ./a.go:<em:f>>, <link b.go:b.go>>", "call me (tel:+123) or f (./a.go), b.go"},
		{"See [it. Now](/o/1?a=b:c&amp;d) and [](#top). Done", "<p:See <link /o/1?a=b:c&d:it. Now> and <link #top:#top>. Done>", "See it.¦Now (/o/1?a=b:c&d) and #top.¦Done"},
		{`[log](C:\temp\_a) [b](/b\_c) [www.x.test](/d)`, `<p:log (C:\temp\_a) <link /b_c:b> <link /d:www.x.test>>`, `log (C:\temp\_a) b (/b_c) www.x.test (/d)`},
		{"[a](/\u202eb) [c](x:\u202e)", "<p:<link /\u202eb:a> c (x:<mark:⟨U+202E⟩>)>", "a (/⟨U+202E⟩b) c (x:⟨U+202E⟩)"},
		{"![a](./a.png)", "<p:<image a:Image: a> (./a.png)>", "Image: a (./a.png)"},
		{"~~$30~~ $25", "<p:<del:$30> $25>", "Struck out: $30 (end of struck text) $25"},
		{"Was ~~very old~~, is new", "<p:Was <del:very old>, is new>", "Was Struck out: very old (end of struck text), is new"},
		{"אני כותב ב-C++, עם (**.env**) ב-Go אל C:\\temp\\ כאן", "<p rtl:אני כותב ב-<ltr:C++>, עם (<strong:<ltr:.env>>) ב-Go אל <ltr:C:\\temp\\> כאן>", "אני כותב ב-C++, עם (.env) ב-Go אל C:\\temp\\ כאן"},

		{"a\x1b[0m \u202eb `\a` &#x2066;", "<p:a<mark:⟨U+001B⟩>[0m <mark:⟨U+202E⟩>b <code:⟨U+0007⟩> <mark:⟨U+2066⟩>>", "a⟨U+001B⟩[0m ⟨U+202E⟩b ⟨U+0007⟩ ⟨U+2066⟩"},
		{"```\n\u202e\n```", "<pre:⟨U+202E⟩\n>", "Code block."},
		{"a\vb", "<p:a<mark:⟨U+000B⟩>b>", "a⟨U+000B⟩b"},
		{"👩\u200d💻 10\u00a0km", "<p:👩\u200d💻 10\u00a0km>", "👩\u200d💻 10 km"},
		{"Obst, z. B. Äpfel, d. h. Nr. 5 bzw. Kiwis am 3. Mai. Gut.", "<p:Obst, z. B. Äpfel, d. h. Nr. 5 bzw. Kiwis am 3. Mai. Gut.>", "Obst, z. B. Äpfel, d. h. Nr. 5 bzw. Kiwis am 3. Mai.¦Gut."},

		{"React היא ספרייה טובה\n\nThe word שלום means peace", "<p rtl:React היא ספרייה טובה><p ltr:The word שלום means peace>", "React היא ספרייה טובה¦The word שלום means peace"},
		{"- مرحبا بك\n- Hello\n- `a b c` نعم", "<ul rtl:<li:مرحبا بك><li ltr:Hello><li:<code:a b c> نعم>>", "مرحبا بك¦Hello¦a b c نعم"},
	} {
		expect(t, c[0], c[1], c[2])
	}
}

func TestWhatIsLongerThanATailKeepsItsMeaning(t *testing.T) {
	formula := "$$\n" + strings.Repeat("*a* \\_\n=\n- b\n", 500) + "$$"
	image := "A ![cat](data:image/png;base64," + strings.Repeat("iVB+", 5000) + ") sat."
	for _, size := range []int{37, 1 << 20} {
		if got := plain(play(formula+"\n\n**end**", every(size)).blocks); got != formula+"end" {
			t.Errorf("the formula has %d bytes, not %d", len(got), len(formula+"end"))
		}
		if got := play(image, every(size)); outline(got.blocks) != "<p:A <image cat:Image: cat> sat.>" || !slices.Equal(got.sentences, []string{"A Image: cat sat."}) {
			t.Errorf("%.80q, %.80q", outline(got.blocks), got.sentences)
		}
		if got := strings.Join(play(numbered("1. item%d\n", 400), every(size)).sentences, "|") + "|"; got != numbered("%[1]d. item%[1]d|", 400) {
			t.Errorf("the numbers differ: %q", got)
		}
		if got := strings.Join(play(numbered("%d0. item\n", 400), every(size)).sentences, "|") + "|"; got != numbered("%d0. item|", 400) {
			t.Errorf("the written numbers differ: %q", got)
		}
	}
	if got := plain(Render("```\n" + image + "\n```")); got != image+"\n" {
		t.Error("an image's data in code was dropped")
	}
}

func TestAPageCanReplaceTheWordsForTablesAndImages(t *testing.T) {
	got := screen{catalogue: &words.Catalogue{Messages: map[string]words.Message{
		"markdown.columns": {"other": "Spalten:"}, "markdown.row": {"other": "Zeile {row}:"},
		"markdown.blank": {"other": "leer"}, "markdown.image.described": {"other": "Bild: {description}"},
	}}}
	got.apply(got.stream.Add("a|b\n-|-\n| | ![c](d) \x1b |"))
	got.apply(got.stream.End())
	if want := []string{"Spalten: a, b.", "Zeile 1: leer, Bild: c (d) ⟨U+001B⟩."}; !slices.Equal(got.sentences, want) {
		t.Errorf("%q", got.sentences)
	}
}
