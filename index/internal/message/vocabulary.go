package message

import (
	"maps"
	"slices"
)

// A wordSet is some words that play one role in a message.
type wordSet map[string]bool

func wordsOf(words ...string) wordSet {
	set := wordSet{}
	for _, word := range words {
		set[word] = true
	}
	return set
}

func (set wordSet) with(more wordSet) wordSet {
	both := maps.Clone(set)
	maps.Copy(both, more)
	return both
}

func (set wordSet) has(word string) bool { return set[word] }

func (set wordSet) hasAny(words []string) bool { return slices.ContainsFunc(words, set.has) }

// Whether a text says that its change fixes an id.
var (
	// labels may stand before an id without saying anything about it.
	labels = wordsOf(
		"bug", "bugs", "jira", "issue", "no", "nojira", "release", "openshift", "ocp", "upstream", "downstream", "carry",
		"drop", "feat", "chore", "wip", "manual", "automated", "backport", "cherry", "pick", "cherrypick", "of", "for", "and",
		"the", "a", "issues", "bugzilla", "id",
	)
	// fixWords claim the id that follows them.
	fixWords = wordsOf(
		"fix", "fixes", "fixed", "fixing", "resolve", "resolves", "resolved", "resolving", "close", "closes", "address",
		"addresses", "addressing", "mitigate", "mitigates", "remediate", "remediates", "solve", "solves",
	)
	// updateWords are how a dependency's fix is taken in.
	updateWords = wordsOf(
		"bump", "bumps", "bumping", "bumped", "update", "updates", "updating", "updated", "upgrade", "upgrades", "upgrading",
		"patch", "patches", "vendor", "revendor", "pin", "backport",
	)
	// distantWords say that the id which follows is not what the change fixes.
	distantWords = wordsOf(
		"revert", "reverts", "reverting", "reverted", "workaround", "workarounds", "around", "test", "tests", "testing", "e2e",
		"skip", "disable", "until", "see", "related", "relates", "ref", "refs", "follow", "followup", "after", "before",
		"since", "because", "due", "caused", "introduced", "regression", "broken", "debug", "reproduce", "reproducer", "ignore",
		"exclude", "suppress", "todo", "like", "similar", "partial", "partially", "part", "automate", "without", "once", "when",
		"unaffected", "positive", "doc", "docs", "documentation", "document", "prepare",
	).with(denials)
	// denials say that the fixing which follows is not done. A lone "t" is the end of "doesn't".
	denials = wordsOf("not", "never", "t", "cannot", "will", "would", "should", "need", "needs")
	// waivers speak of living with a CVE.
	waivers = wordsOf(
		"ignore", "ignored", "unaffected", "exclusion", "exclusions", "allowlist", "whitelist", "vex", "investigate",
		"reintroduce", "reintroduces", "reintroducing",
	)
	// removals followed by one of remedies speak of taking a fix out.
	removals = wordsOf("drop", "drops", "dropping", "remove", "removes", "removing", "undo", "rollback", "out")
	remedies = wordsOf("fix", "patch", "mitigation")
	// distantInBranch are distantWords for a branch's name, which has topics more often than grammar.
	distantInBranch = wordsOf(
		"revert", "workaround", "skip", "disable", "debug", "reproduce", "reproducer", "ignore", "test", "tests", "e2e",
		"followup", "follow",
	)
	defaultBranches = wordsOf("main", "master")
	securityWords   = wordsOf("cve", "cves", "security", "vuln", "vulnerability", "vulnerabilities")
)

// What a change is for.
var (
	// upkeepWords name what never ships.
	upkeepWords = wordsOf(
		"test", "tests", "e2e", "doc", "docs", "documentation", "readme", "changelog", "lint", "linter", "linters", "linting",
		"golangci", "gofmt",
	)
	housekeepingWords = upkeepWords.with(wordsOf("ci", "snyk", "makefile"))
	// administration name the running of a repository, wherever they stand in a title.
	administration = wordsOf("approvers", "reviewers", "konflux", "rhtap")
	// asideWords name what is beside the product's behaviour.
	asideWords = wordsOf("test", "tests", "testing", "e2e", "doc", "docs", "documentation", "readme", "logging", "debug")
	// generatorWords say that a tool was run.
	generatorWords = wordsOf(
		"regenerate", "regenerated", "regenerating", "regeneration", "regen", "generate", "generated", "codegen", "bindata",
		"revendor", "vendor", "vendoring", "vendored", "tidy", "tidying",
	)
	// generatorFiller may stand beside them, and adds nothing.
	generatorFiller = wordsOf(
		"run", "ran", "make", "go", "mod", "update", "updated", "updates", "add", "adding", "missing", "new", "assets",
		"manifests", "pkg", "files", "file", "code", "after", "and", "in", "changes", "sync", "chore", "upstream", "drop",
		"dependencies", "deps",
	)
	// bumpWords always speak of a dependency.
	bumpWords       = wordsOf("bump", "bumps", "bumping", "bumped", "rebase", "revendor")
	dependencyWords = wordsOf("dependency", "dependencies", "deps", "library", "vendor", "vendored", "golang", "github")
	updatedWords    = updateWords.with(wordsOf("upgraded"))
	changelogVerbs  = wordsOf(
		"add", "added", "adding", "update", "updated", "updates", "updating", "mention", "note", "doc", "docs", "chore",
	)
	// adaptingWords say that a commit fits a backport to its branch.
	adaptingWords = wordsOf(
		"adapt", "adapts", "adaptation", "adjust", "adjusts", "conflict", "conflicts", "compile", "compilation", "build",
		"compat", "compatibility", "older",
	).with(pickWords)
)

// Backports.
var (
	// pickWords speak of a backport.
	pickWords = wordsOf("backport", "backports", "backporting", "bp", "cherry", "cherrypick", "cp", "pick")
	// topicFiller differs between a title and that of its backport.
	topicFiller = wordsOf(
		"bug", "bugs", "jira", "no", "nojira", "issue", "release", "backport", "backports", "backporting", "bp", "cherry",
		"pick", "cherrypick", "manual", "automated", "of", "to", "for", "the", "a",
	)
	// streamLabels stand before a stream's number.
	streamLabels = wordsOf("release", "openshift", "ocp", "backport")
)

// Ids, in upper case.
var (
	// notProjects look like Jira keys when a number follows.
	notProjects = wordsOf(
		"AES", "CVE", "CWE", "E2E", "EL", "FIPS", "GHSA", "GO", "HTTP", "IPV", "ISO", "K8S", "KEP", "OCP", "PATCH", "PF", "PR",
		"RELEASE", "RFC", "RHBA", "RHEA", "RHSA", "RSA", "SHA", "TLS", "UBI", "UTC", "UTF", "X86",
	)
	bugzillaLabels = wordsOf("BUG", "BUGS", "BZ", "BZS", "RHBZ", "BUGZILLA")
)

// Reverts.
var (
	// partWords say that only some of a change is meant.
	partWords = wordsOf("partial", "partially", "partly", "part", "parts")
	// manners may stand between the start of a title and its verb.
	manners = wordsOf("temporarily", "temporary", "temp", "manually", "emergency", "quick", "fully", "completely")
	// notReverting say that the revert which follows is not this change's doing.
	notReverting = wordsOf(
		"un", "undo", "not", "t", "avoid", "prevent", "after", "before", "until", "follow", "followup", "instead", "without",
	)
	pullRequestWords = wordsOf("pr", "prs", "request", "requests")
)
