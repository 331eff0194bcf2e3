"""check --certificate, verify, and gate --certify."""

from conftest import ROOT


def test_a_certificate_covers_what_holds(stabcheck):
    protocol = stabcheck.counter("property low: always forall p in nodes: p.x < top\n")
    stabcheck("check", protocol, "-D", "top=3", "-f", "weak", "--certificate", "proof", status=1)
    report = stabcheck("verify", "proof", "--protocol", protocol).stdout
    assert "counter on path:2 (top=3), distributed weakly fair daemon" in report
    assert "arrives holds (16 configurations)" in report
    assert "low" not in report


def test_a_stored_certificate_of_format_version_1_verifies(stabcheck):
    report = stabcheck("verify", ROOT / "tests/data/certificate_version_1.cert").stdout
    assert "stored on complete:2, central strongly fair daemon" in report
    assert report.count("holds (16 configurations)") == 9


def test_a_changed_protocol_or_file_is_refused(stabcheck):
    stabcheck("check", stabcheck.counter(), "--certificate", "proof")
    changed = stabcheck.counter("action Down: x > 0 -> x := 0\n")
    assert "another text" in stabcheck.error("verify", "proof", "--protocol", changed)
    assert "not a certificate" in stabcheck.error("verify", changed)
    path = stabcheck.folder / "proof"
    path.write_bytes(path.read_bytes()[:-9])
    assert "damaged" in stabcheck.error("verify", "proof")


def test_no_file_without_a_proof(stabcheck):
    protocol = stabcheck.counter("property never: always false\n")
    assert "one graph" in stabcheck.error("check", protocol, "-d", "all", "--certificate", "proof")
    run = stabcheck("check", protocol, "-p", "never", "--certificate", "proof", status=1)
    assert "no property holds" in run.stderr
    assert stabcheck.files() == [protocol]


def test_a_space_too_large_for_a_certificate_keeps_its_verdicts(stabcheck):
    instance = ("dijkstra_k", "-g", "ring:7", "-p", "closure", "--memory", "200M")
    run = stabcheck("check", *instance, "--certificate", "proof", status=3)
    assert "holds" in run.stdout
    assert "823543 configurations" in run.stderr
    assert not stabcheck.files()


def test_a_gate_passes_only_with_its_certificates(stabcheck):
    entry = '[[check]]\nprotocol = "dijkstra_k"\ngraph = "ring:{}"\nexpect.closure = "holds"\n'
    small = stabcheck.write("small.toml", entry.format("3..4"))
    assert "verified by certificate: 2" in stabcheck("gate", small, "--certify").stdout
    large = stabcheck.write("large.toml", entry.format(7))
    assert (
        "there is no certificate"
        in stabcheck("gate", large, "--certify", "--memory", "200M", status=3).stdout
    )
