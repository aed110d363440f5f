"""Settings, strategies and checks that the Hypothesis tests share."""

import contextlib
import linecache

from helpers import ALPHABET
from hypothesis import settings
from hypothesis import strategies as st

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=25)
flanks = st.text(ALPHABET + "XUBZOJkra", max_size=60)
proteins = st.lists(
    st.builds("{}KE{}".format, flanks, flanks) | st.just("K"), min_size=1, max_size=4
)


@st.composite
def damaged(draw, content):
    noise = st.binary(max_size=3) | st.sampled_from(
        [b"\n", b"\r", b'"', b"#", b">", b"-", b"\t", b"nan", b"9" * 12]
    )
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        end = start + draw(st.sampled_from([0, 1, 2, 30, 10_000]))
        content = content[:start] + draw(noise) + content[end:]
    return content


@contextlib.contextmanager
def result_or_our_error(name):
    """Our errors name the file, and are raised by our own code rather than passed on."""
    try:
        yield
    except ValueError as error:
        assert name in str(error)
        original = error.__context__ or error
        trace = original.__traceback__
        while trace.tb_next:
            trace = trace.tb_next
        frame = trace.tb_frame
        assert frame.f_globals["__name__"].startswith("succpred."), original
        assert "raise" in linecache.getline(frame.f_code.co_filename, trace.tb_lineno), original
