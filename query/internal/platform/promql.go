package platform

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reldex/reldex/index/update"
)

// RulesOut reports whether none of a risk's rules can give 1 on the platform, whatever else is true of a cluster.
//
// Take this rule on Azure. Its first half selects nothing, and its second is zero:
//
//	group(cluster_infrastructure_provider{type="AWS"}) or 0 * group(cluster_infrastructure_provider)
func (p Platform) RulesOut(risk update.Risk) bool {
	mayMatch := func(rule update.Rule) bool { return rule.Type != "PromQL" || p.evaluate(rule.PromQL) == anything }
	return p != "" && len(risk.Rules) > 0 && !slices.ContainsFunc(risk.Rules, mayMatch)
}

// A bound is the most that an expression can give. A product is bounded
// by the least of its factors, and an "or" by the greater of its sides.
type bound int

const (
	noSamples bound = iota
	onlyZeros
	anything
)

const (
	platformMetric = "cluster_infrastructure_provider"
	// maxTokens bounds the depth of the recursion. The longest real rule has some 500.
	maxTokens = 5000
)

var token = regexp.MustCompile(`#.*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`" + `|\[[^\]]*\]|[\w:.]+|[=!<>][=~]|\S`)

// An evaluator reads the part of PromQL that rules are written in. What it does not know may give anything.
type evaluator struct {
	platform Platform
	tokens   []string
	isLost   bool
}

func (p Platform) evaluate(query string) bound {
	isComment := func(t string) bool { return t[0] == '#' }
	e := &evaluator{platform: p, tokens: slices.DeleteFunc(token.FindAllString(query, maxTokens), isComment)}
	if len(query) > 4*maxTokens || !strings.Contains(query, platformMetric) {
		return anything
	}
	result := e.union()
	if e.isLost || len(e.tokens) > 0 {
		return anything
	}
	return result
}

func (e *evaluator) next() (t string) {
	if len(e.tokens) == 0 {
		e.isLost = true
		return ""
	}
	t, e.tokens = e.tokens[0], e.tokens[1:]
	return t
}

// accept takes the next token if it is one of some.
func (e *evaluator) accept(some ...string) bool {
	fits := len(e.tokens) > 0 && slices.Contains(some, strings.ToLower(e.tokens[0]))
	if fits {
		e.next()
	}
	return fits
}

// skipModifiers passes over the lists of labels, which never change a sample's value.
func (e *evaluator) skipModifiers() {
	for e.accept("by", "without", "on", "ignoring", "group_left", "group_right") {
		for isInList := e.accept("("); isInList && !e.isLost; {
			isInList = e.next() != ")"
		}
	}
}

func (e *evaluator) union() bound {
	result := e.filtered()
	for e.accept("or") {
		e.skipModifiers()
		result = max(result, e.filtered())
	}
	return result
}

// filtered reads "and" and "unless", which keep some samples of their left side.
func (e *evaluator) filtered() bound {
	result := e.product()
	for e.accept("and", "unless") {
		e.skipModifiers()
		e.product()
	}
	return result
}

func (e *evaluator) product() bound {
	result, isProduct := e.operand(), true
	for {
		if e.accept("+", "-", "/", "%", "^", ">", "<", ">=", "<=", "==", "!=") {
			isProduct = false
		} else if !e.accept("*") {
			break
		}
		e.accept("bool")
		e.skipModifiers()
		result = min(result, e.operand())
	}
	if !isProduct {
		return anything
	}
	return result
}

func (e *evaluator) operand() bound {
	if e.accept("(") {
		return e.arguments()[0]
	}
	name := e.next()
	e.skipModifiers()
	switch {
	case e.isLost:
		return anything
	case name == "0":
		return onlyZeros
	case e.accept("("):
		arguments := e.arguments()
		e.skipModifiers()
		return called(name, arguments)
	}
	isEmpty := e.accept("{") && e.matchersExcludePlatform() && name == platformMetric
	if len(e.tokens) > 0 && e.tokens[0][0] == '[' {
		e.next()
	}
	if isEmpty {
		return noSamples
	}
	return anything
}

// arguments reads one or more, and the bracket after them.
func (e *evaluator) arguments() []bound {
	all := []bound{e.union()}
	for e.accept(",") {
		all = append(all, e.union())
	}
	e.isLost = !e.accept(")") || e.isLost
	return all
}

func called(function string, arguments []bound) bound {
	switch function {
	case "max", "min", "sum", "label_replace":
		return arguments[0]
	case "topk", "bottomk":
		return arguments[len(arguments)-1]
	case "group", "count": // these give 1 or more for any sample, even a zero
		if arguments[0] == noSamples {
			return noSamples
		}
	}
	return anything
}

// matchersExcludePlatform reads a selector's matchers, and the brace after them.
func (e *evaluator) matchersExcludePlatform() (excludes bool) {
	for !e.accept("}") && !e.isLost {
		label, operator, quoted := e.next(), e.next(), e.next()
		e.accept(",")
		value, err := strconv.Unquote(quoted)
		if err != nil || label != "type" {
			continue
		}
		// A real rule has type="AWS|GCP", which matches neither but means both. So = is read as =~.
		matches, err := regexp.MatchString("(?i)^(?:"+value+")$", string(e.platform))
		switch {
		case err != nil:
		case operator == "=", operator == "=~":
			excludes = excludes || !matches
		case operator == "!=", operator == "!~":
			excludes = excludes || slices.Contains(strings.Split(value, "|"), string(e.platform))
		}
	}
	return excludes
}
