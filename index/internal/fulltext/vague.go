package fulltext

// vagueWeight is what a vague word weighs, against another that is as rare.
const vagueWeight = 0.5

// isVague has the words that fit the report of any problem. Commits seldom have them, so
// their rarity alone would make them count as much as the words that tell which problem.
var isVague = stemsOf(
	"also", "although", "always", "another", "anymore", "anything", "apparently", "constantly", "despite", "else", "enough",
	"even", "ever", "every", "everything", "instead", "just", "many", "much", "never", "nothing", "often", "several",
	"something", "sometimes", "still", "though", "unless", "whenever", "whether", "without", "yet", "already", "briefly",
	"randomly", "repeatedly", "suddenly", "actually", "wrongly", "forever", "unexpectedly", "properly", "correctly",
	"incorrectly", "appear", "become", "begin", "bring", "come", "end", "find", "get", "give", "go", "goes", "happen", "keep",
	"land", "leave", "let", "look", "lose", "make", "mean", "need", "pick", "put", "reach", "say", "see", "seem", "show", "stay",
	"stop", "take", "tell", "try", "turn", "use", "want", "work", "bad", "big", "broken", "break", "error", "fail", "failure",
	"issue", "problem", "bug", "unable", "unavailable", "wrong", "incorrect", "early", "late", "long", "new", "old", "good",
	"right",
)

// isBoilerplate has the words that frame a pasted report, or say whose product it is about.
var isBoilerplate = stemsOf(
	"previously", "before", "update", "release", "consequence", "consequently", "result", "cause", "because", "due", "led",
	"lead", "occur", "user", "experience", "issue", "would", "could", "might", "attempt", "situation", "behavior", "specific",
	"specify", "example", "follow", "expect", "unexpected", "potential", "certain", "include", "exist", "during", "process",
	"create", "prevent", "impact", "affect", "relate", "provide", "require", "success", "successfully", "meant", "made",
	"additionally", "however", "therefore", "subsequently", "eventually", "encounter", "receive", "message", "display", "report",
	"condition", "scenario", "case", "custom", "resource", "cr", "object", "parameter", "install", "program", "cluster",
	"container", "platform", "red", "hat", "openshift", "open", "shift", "amazon", "google", "microsoft", "info", "warn",
	"warning", "debug", "level", "msg", "err", "ts", "caller", "logger",
)
