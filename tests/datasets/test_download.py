import gzip
import hashlib
import io
import socket
import threading
import time
from contextlib import nullcontext
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from urllib.parse import unquote

import pytest

import succpred as sp
from succpred.datasets import _download, _uniprot

CONTENT = b">sp|P1|\t#2\t\r\nMKAK\r\n"
pytestmark = pytest.mark.filterwarnings("ignore:Retry downloading")


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        """Give the replies that a test has queued, and after them the files."""
        if not self.server.replies:
            return super().do_GET()
        status, headers = self.server.replies.pop(0)
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        return self.end_headers()

    def end_headers(self):
        self.server.paths.append(unquote(self.path))
        self.send_header("X-UniProt-Release", self.server.release)
        super().end_headers()


@pytest.fixture
def server(tmp_path, monkeypatch):
    (origin := tmp_path / "origin").mkdir()
    (origin / "a file").write_bytes(CONTENT)
    pin = {"origin": "a file", "sha256": hashlib.sha256(CONTENT).hexdigest()}
    names = ["hasan/test_sequence.fasta", "proteomes/x.fasta.gz"]
    httpd = HTTPServer(("127.0.0.1", 0), partial(Handler, directory=origin))
    monkeypatch.setattr(_download, "BASE_URL", f"http://127.0.0.1:{httpd.server_port}/")
    monkeypatch.setattr(_uniprot, "UNIPROT_URL", _download.BASE_URL)
    monkeypatch.setattr(time, "sleep", (waits := []).append)
    httpd.paths, httpd.release = [], "2025_03"
    httpd.replies, httpd.waits = [], waits
    monkeypatch.setattr(_download, "origins", lambda: dict.fromkeys(names, pin))
    monkeypatch.setenv("SUCCPRED_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("SUCCPRED_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("urllib.request._opener", None)  # which remembers the proxies
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    threading.Thread(target=httpd.serve_forever, args=(0.01,)).start()
    yield httpd
    stop(httpd)


def stop(httpd):
    httpd.shutdown()
    httpd.server_close()


def test_download_once_then_work_offline(server, tmp_path):
    assert sp.datasets.fetch_hasan("test").target.tolist() == [1, 0]
    zipped = sp.datasets.fetch_file("proteomes/x.fasta.gz")
    stop(server)
    assert sp.datasets.fetch_hasan("test", return_X_y=True)[0].protein.tolist() == ["P1", "P1"]
    assert (tmp_path / "data/hasan/test_sequence.fasta").read_bytes() == CONTENT
    assert sp.datasets.fetch_file("proteomes/x.fasta.gz") == zipped
    assert gzip.decompress(zipped.read_bytes()) == CONTENT


def test_a_compressed_origin_is_stored_compressed_once(server, tmp_path):
    (tmp_path / "origin/x.gz").write_bytes(zipped := gzip.compress(CONTENT))
    pin = _download.origins()["proteomes/x.fasta.gz"]
    pin.update(origin="x.gz", sha256=hashlib.sha256(zipped).hexdigest())
    for _ in range(2):
        assert sp.datasets.fetch_file("proteomes/x.fasta.gz").read_bytes() == zipped
    assert len(server.paths) == 1


def test_an_unresponsive_server_times_out(server, monkeypatch):
    monkeypatch.setattr(_download, "TIMEOUT", 0.05)
    server.shutdown()  # it still listens
    with pytest.raises(OSError, match="timed out"):
        sp.datasets.fetch_hasan("test")
    assert socket.getdefaulttimeout() is None


def test_a_bad_hash_stores_nothing(server, tmp_path):
    (tmp_path / "origin/a file").write_bytes(CONTENT + b"K")
    with pytest.raises(OSError, match="SHA256 checksum of test_sequence"):
        sp.datasets.fetch_hasan("test")
    assert not (tmp_path / "data").exists()


def test_a_damaged_copy_is_replaced_or_refused(server):
    path = sp.datasets.fetch_file("hasan/test_sequence.fasta")
    path.write_bytes(b"damaged")
    assert sp.datasets.fetch_file("hasan/test_sequence.fasta").read_bytes() == CONTENT
    path.write_bytes(b"damaged")
    stop(server)
    with pytest.raises(OSError, match="expected SHA-256"):
        sp.datasets.fetch_hasan("test")


def test_offline_says_what_to_do(server):
    stop(server)
    with pytest.raises(OSError, match=r"offline.*SUCCPRED_DATA"):
        sp.datasets.fetch_hasan("test")


@pytest.mark.parametrize("proxy", ["http://127.0.0.1:port", "http://127.0.0.1:{port}"])
def test_a_proxy_error_is_not_called_a_wrong_hash(server, monkeypatch, proxy):
    stop(server)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy.format(port=server.server_port))
    with pytest.raises(OSError, match=r"could not be downloaded \((InvalidURL|URLError)"):
        sp.datasets.fetch_hasan("test")


def test_a_proteome_is_downloaded_once_and_keeps_its_release(server, tmp_path):
    (tmp_path / "origin/stream").write_text(">sp|P1|ONE_MOUSE One\nMKLE\nEK\n")
    assert sp.datasets.fetch_proteome("Mus musculus") == {"sp|P1|ONE_MOUSE": "MKLEEK"}
    server.release = "2025_04"
    assert sp.datasets.proteome_release("Mus musculus") == "2025_03"
    assert server.paths == ["/stream?format=fasta&query=(organism_id:10090) AND (reviewed:true)"]


@pytest.mark.parametrize(
    ("content", "release"),
    [
        ("<html>Sign in</html>", "2025_03"),
        ("", "2025_03"),
        (">P1\nMKLE\n>P2\nMKL\nError encountered when streaming data.\n", "2025_03"),
        (">P1\nMKLE\n", "../2025_03"),
    ],
)
def test_what_is_not_a_proteome_is_not_stored(server, tmp_path, content, release):
    (tmp_path / "origin/stream").write_text(content)
    server.release = release
    with pytest.raises(OSError, match="did not send proteins"):
        sp.datasets.fetch_proteome("Homo sapiens")
    assert not (tmp_path / "data").exists()


def test_an_error_status_is_named(server):
    with pytest.raises(OSError, match=r"3702.*404"):
        sp.datasets.fetch_proteome("Arabidopsis thaliana")


def test_an_unknown_species_lists_the_choices():
    with pytest.raises(ValueError, match="Homo sapiens"):
        sp.datasets.proteome_release("Homo erectus")


@pytest.fixture
def uniprot(server, tmp_path):
    entries = {"P31040": "MKLE", "P31040-2": "MKE", "A0A024R0S6": "MAK"}
    for name, sequence in entries.items():
        text = f">sp|{name}|SDHA_HUMAN Flavoprotein OS=Homo sapiens OX=9606\n{sequence}\n"
        (tmp_path / f"origin/{name}.fasta").write_text(text)
    (tmp_path / "origin/stream").write_text(text)
    (tmp_path / "origin/P29358.fasta").write_text("")  # a split or deleted entry
    return server


def test_proteins_and_isoforms_are_downloaded_once(uniprot):
    proteins = sp.datasets.fetch_proteins([" p31040-2", "P31040", "sp|P31040|SDHA_HUMAN"])
    assert list(proteins.items()) == [
        ("sp|P31040-2|SDHA_HUMAN", "MKE"),
        ("sp|P31040|SDHA_HUMAN", "MKLE"),
    ]
    assert uniprot.paths == ["/P31040-2.fasta", "/P31040.fasta"]
    stop(uniprot)
    assert sp.datasets.fetch_proteins("P31040-2, P31040") == proteins
    with pytest.raises(OSError, match=r"A0A024R0S6.*offline"):
        sp.datasets.fetch_proteins("A0A024R0S6")


def test_every_missing_protein_is_named(uniprot):
    uniprot.replies = [(410, {}), (400, {})]
    with pytest.raises(ValueError, match=r"for Q00001; NO_ENTRY; P29358; P31040-9\."):
        sp.datasets.fetch_proteins(["Q00001", "NO_ENTRY", "P29358", "P31040", "P31040-9"])


def test_a_merged_accession_always_warns_and_an_entry_name_does_not(uniprot):
    uniprot.replies = [(303, {"Location": "/P31040.fasta?from=Q16395"})]
    for _ in range(2):
        with pytest.warns(UserWarning, match=r"Q16395 is now sp\|P31040\|"):
            assert sp.datasets.fetch_proteins(["Q16395"]) == {"sp|Q16395|SDHA_HUMAN": "MKLE"}
    uniprot.replies = [(303, {"Location": "/P31040.fasta?from=SDHA_HUMAN"})]
    assert list(sp.datasets.fetch_proteins("SDHA_HUMAN")) == ["sp|P31040|SDHA_HUMAN"]


@pytest.mark.parametrize(
    ("asked", "has_moved"),
    [("P31040-1", False), ("Q16395", True), ("Q16395-1", True), ("DHSA_HUMAN", True)],
)
def test_sites_find_their_protein_when_uniprot_answers_with_another_name(uniprot, asked, has_moved):
    uniprot.replies = [(303, {"Location": "/P31040.fasta"})]
    with pytest.warns(UserWarning, match="may have changed") if has_moved else nullcontext():
        proteins = sp.datasets.fetch_proteins([asked, "P31040"])
    X, y = sp.read_sites(io.StringIO(f"protein,position\n{asked},2\n"), proteins)
    assert (X["sequence"].tolist(), y.tolist()) == (["MKLE"], [1])
    assert asked in X["protein"][0].split("|")
    assert proteins["sp|P31040|SDHA_HUMAN"] == "MKLE"


@pytest.mark.parametrize(
    ("fetch", "name"),
    [(sp.datasets.fetch_proteins, "P31040"), (sp.datasets.fetch_proteome, "human")],
)
def test_a_busy_server_is_tried_again_and_not_called_offline(uniprot, fetch, name):
    uniprot.replies = [(429, {})] * 6
    with pytest.raises(OSError, match=r"429 Too Many Requests\. The server is busy"):
        fetch(name)
    uniprot.replies = [(429, {"Retry-After": "7"}), (503, {"Retry-After": "9999"})]
    assert len(fetch(name)) == 1
    assert uniprot.waits[-2:] == [7, 60]


@pytest.mark.parametrize("text", ["p53", "", "../P31040", "P31040?x=1", "P31040.fasta", None])
def test_an_invalid_accession_is_refused_before_any_request(uniprot, text):
    with pytest.raises(ValueError, match="not UniProt accessions"):
        sp.datasets.fetch_proteins(["P31040", text])
    assert not uniprot.paths


def test_a_damaged_protein_is_downloaded_again_and_a_page_is_not_kept(uniprot, tmp_path):
    proteins = sp.datasets.fetch_proteins("P31040")
    (path,) = (tmp_path / "cache/uniprot").iterdir()
    sound = path.read_bytes()
    for place in range(len(sound)):
        path.write_bytes(sound[:place] + bytes([sound[place] ^ 4]) + sound[place + 1 :])
        assert sp.datasets.fetch_proteins("P31040") == proteins
    (tmp_path / "origin/P31040-2.fasta").write_text("<html>Sign in</html>")
    with pytest.raises(OSError, match="did not send proteins"):
        sp.datasets.fetch_proteins("P31040-2")
    assert list(path.parent.iterdir()) == [path]
