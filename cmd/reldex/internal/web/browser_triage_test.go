package web

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/reldex/reldex/testdata/rig"
)

func TestBrowserTriages(t *testing.T) {
	s, b := shippingSite(t), newBrowser(t)
	submit := func(release, report string) string {
		b.open(s.url + "/triage")
		eval[bool](b, fmt.Sprintf(`{ const dropped = new DataTransfer(); dropped.items.add(new File([%q], "scan.csv"));
			document.querySelector("[type=file]").files = dropped.files; true }`, report))
		return b.types("[name=in]", release)
	}
	download := func(ending string) string {
		return s.get(eval[string](b, fmt.Sprintf(`document.querySelector('[download$=%q]').getAttribute("href")`, ending)), http.StatusOK).body
	}
	const report = "CVE,Image,Package,Severity\nCVE-2025-2222,storage-driver,example.com/net,Critical\n" +
		"CVE-2025-2222,network-operator,example.com/net,Low\nCVE-2025-2222,console,example.com/net,Low\n"

	says(t, "an upload that is gone", b.open(s.url+"/triage/findings/OLD"), "choose it again", "Drop or choose")
	says(t, "no report", submit("4.1.0", "hello"), "scan.csv is invalid")
	says(t, "a clean report", submit("", `{"matches": []}`), "The report has no findings.")
	says(t, "its OpenVEX", download(".vex.json"), `"statements": []`)

	says(t, "no release", submit("4.1.9", report), "nearest")
	b.enters("#problem a")
	says(t, "the findings, with no second upload", b.types("[name=in]", "4.1.0"), "4.1.0: 2 affected", "Affected (2)", "Not affected (1)", "Plan 4.1.0 to")
	says(t, "all rows", download(".csv"), "network-operator,example.com/net,Low,affected", "console")

	rig.Must(t, chromedp.Do(b.ctx, chromedp.Click(chromedp.CSS("[name=status][value=affected]"))))
	says(t, "by status", b.enters(".controls button"), "Affected (2)", "!Not affected (1)")
	says(t, "its rows", download(".csv"), "network-operator", "storage-driver", "!console")
	says(t, "by status and words", b.types("[name=words]", "storage"), "Affected (1)", "The filter hides 2 findings of 3")
	says(t, "its row", download(".csv"), "storage-driver", "!network-operator")
	says(t, "its OpenVEX", download(".vex.json"), "openvex.dev", "affected", "!not_affected")

	eval[string](b, `document.querySelector("[name=severity]").value = "important"`)
	says(t, "by severity", b.types("[name=words]", ""), "Affected (1)", "2 findings of a lower severity")

	says(t, "a finding's link", b.enters("#affected tbody a"), "for storage-driver alone")
	eval[bool](b, "history.back(), true")
	b.expects("going back shows the findings again", `document.querySelector("#affected")?.textContent.includes("Affected (1)")`)
}

func TestOldUploadsMakeRoom(t *testing.T) {
	t.Parallel()
	var uploads keptUploads
	large := []uploadedFile{{"report", make([]byte, maxReportBytes)}}
	first, second, third := uploads.keep(large), uploads.keep(large), uploads.keep(large)
	if uploads.find(first) != nil || uploads.find(second) == nil || uploads.find(third) == nil {
		t.Error("only the oldest should be gone")
	}
}
