package redhat

import (
	"testing"
	"time"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/vuln/claim"
)

func TestAnRPMIsJudgedWithinItsOwnLine(t *testing.T) {
	t.Parallel()
	issued := time.Date(2024, 4, 1, 0, 0, 0, 0, time.UTC)
	rhel := func(minor int) fact.Product { return fact.Product{Major: 9, Minor: minor} }
	stream := func(minor int) fact.Product { return fact.Product{OpenShift: true, Major: 4, Minor: minor} }
	say := func(status fact.VendorStatus, product fact.Product, version string) fact.FlawStatement {
		return fact.FlawStatement{Statement: fact.Statement{Status: status, Product: product, Package: "tls", Binaries: []string{"tls-libs"}, Version: version, Issued: issued}}
	}
	errata := func(statements ...fact.FlawStatement) *fact.Flaw { return &fact.Flaw{Statements: statements} }
	vex := func(months int, statements ...fact.FlawStatement) *fact.Flaw {
		return &fact.Flaw{Statements: statements, Surveyed: issued.AddDate(0, months, 1)}
	}
	eus2, main3 := say(fact.VendorFixed, fact.Product{Major: 9, Minor: 2, Extended: true}, "3.7-21.el9_2.3"), say(fact.VendorFixed, rhel(3), "3.7-23.el9_3.4")
	main4, ocp15 := say(fact.VendorFixed, rhel(4), "1:3.8-4.el9_4"), say(fact.VendorFixed, stream(15), "1.28-2.rhaos4.15.el9")
	ocpsRHEL := say(fact.VendorFixed, stream(15), "3.7-21.el9_2.3")
	open, spared := say(fact.VendorAffected, rhel(fact.AnyMinor), ""), say(fact.VendorNotAffected, rhel(2), "")
	sourceOnly := main4
	sourceOnly.OfSource, sourceOnly.Version = true, "3.8-4.el9_4"
	openSource := open
	openSource.OfSource = true
	newestAsEUS := say(fact.VendorFixed, fact.Product{Major: 9, Minor: 3, Extended: true}, "3.7-23.el9_3.4")
	open2, open4, open5 := say(fact.VendorAffected, rhel(2), ""), say(fact.VendorAffected, rhel(4), ""), say(fact.VendorAffected, rhel(5), "")
	openShift4 := vex(0, say(fact.VendorAffected, stream(fact.AnyMinor), ""))
	openShift4.Published = issued
	module := say(fact.VendorFixed, rhel(4), "18.20-1.module+el9.4.0+1+a")

	for _, c := range []struct {
		name, version string
		minor         int // of the platform's RHEL
		flaw          *fact.Flaw
		want          claim.Status
	}{
		{"its own minor's fix", "3.7-21.el9_2.3", 2, errata(eus2, main3), claim.Fixed},
		{"a higher version without its own minor's fix", "3.7-23.el9_3.3", 3, errata(eus2, main3), claim.Affected},
		{"an earlier minor's build on a later platform", "3.7-21.el9_2.10", 4, errata(eus2, main4), claim.Fixed},
		{"a build of no minor goes by its platform", "3.8-1.el9", 4, errata(main3, main4), claim.Affected},
		{"a list with no epochs", "3.8-4.el9_4", 4, errata(main4), claim.Fixed},
		{"a later minor's build on an earlier platform", "3.7-23.el9_3.3", 2, errata(eus2), claim.Unknown},
		{"likewise one of no minor", "3.8-1.el9", 2, errata(eus2, main4), claim.Unknown},
		{"which the VEX file shows to lack the fix", "3.8-1.el9", 2, vex(0, eus2, main4), claim.Affected},
		{"extended support is not inherited", "3.9-1.el9_6", 6, errata(eus2), claim.Unknown},
		{"nor is what OpenShift shipped of it", "3.9-1.el9_6", 6, errata(ocpsRHEL), claim.Unknown},
		{"the next minor may have been branched before the fix", "3.8-1.el9", 4, vex(1, main3), claim.Unknown},
		{"unless it has long been out and needed none", "3.8-1.el9", 4, vex(6, main3), claim.Fixed},
		{"later minors inherit the main line", "3.8-6.el9", 5, errata(main3), claim.Fixed},
		{"but not if they are older", "3.7-1.el9", 5, errata(main3), claim.Affected},
		{"or said to be affected", "3.8-6.el9", 5, vex(6, main3, open), claim.Affected},
		{"only a later minor's erratum", "3.7-1.el9_2", 2, errata(main4), claim.Unknown},
		{"only a later minor has a fix", "3.7-1.el9_2", 2, vex(0, main4), claim.Affected},
		{"its own minor is spared", "3.7-1.el9_2", 2, vex(0, main4, open, spared), claim.NotAffected},
		{"its own stream's fix", "1.28-2.rhaos4.15.el9", 2, errata(ocp15), claim.Fixed},
		{"streams are mended side by side", "1.30-1.rhaos4.17.el9", 4, errata(ocp15), claim.Unknown},
		{"RHEL's fix says nothing of OpenShift's build", "9.0-1.rhaos4.15.el9", 4, errata(main4), claim.Unknown},
		{"nor however old the file is", "1.30-1.rhaos4.17.el9", 4, vex(24, ocp15), claim.Unknown},
		{"nor is extended support", "3.9-1.el9_6", 6, vex(24, eus2), claim.Unknown},
		{"but for that of the newest minor", "3.9-1.el9_6", 6, vex(0, newestAsEUS), claim.Fixed},
		{"nothing is inherited past an affected minor", "3.9-1.el9_6", 6, vex(24, main3, open5), claim.Unknown},
		{"its own minor is affected", "3.8-1.el9", 4, vex(0, spared, open4), claim.Affected},
		{"a minor that the file does not know", "3.9-1.el9_6", 6, vex(0, open2, open4), claim.Unknown},
		{"no minor, and all are affected", "3.8-1.el9", -1, vex(0, open2, open4), claim.Affected},
		{"no minor, and they differ", "3.8-1.el9", -1, vex(0, spared, open4), claim.Unknown},
		{"its source's fix", "3.8-4.el9_4", 4, vex(0, sourceOnly), claim.Fixed},
		{"unless it is numbered apart", "7.3-1.el9_4", 4, vex(0, sourceOnly), claim.Unknown},
		{"its own word before its source's", "3.8-1.el9", 4, vex(0, openSource, say(fact.VendorNotAffected, rhel(fact.AnyMinor), "")), claim.NotAffected},
		{"a fix that names no build", "3.8-1.el9", 4, vex(0, say(fact.VendorFixed, rhel(4), "")), claim.Unknown},
		{"all of OpenShift 4", "1.29-1.rhaos4.16.el9", 4, openShift4, claim.Affected},
		{"but not a stream of years later", "1.35-1.rhaos4.22.el9", 8, openShift4, claim.Unknown},
		{"another major", "3.6-1.el8_6", 4, vex(0, main4), ""},
		{"another stream of a module", "20.1-1.module+el9.4.0+1+a", 4, errata(module), claim.Unknown},
		{"another vendor's build", "9.0-1.fc40", 4, vex(6, main4), claim.Unknown},
	} {
		got, _ := JudgeRPM(c.flaw, fact.RPM{Name: "tls-libs", Version: c.version}, Platform{RHEL: rhel(c.minor)})
		if got.Status != c.want {
			t.Errorf("%s: %s is %q, as it %s; want %q", c.name, c.version, got.Status, got.Why, c.want)
		}
	}
}
