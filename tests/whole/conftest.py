import re

import pytest


@pytest.fixture(scope="session")
def missing():
    def numbered_words_not_seen(pdf, html):
        seen = "".join(word for page in pdf.seen for word in page)
        return sorted(set(re.findall(r"w\d{4}", html)) - set(re.findall(r"w\d{4}", seen)))

    return numbered_words_not_seen
