"""The convert image, run as Lambda runs it. `make image-check` builds it first."""

import base64
import secrets
import statistics
import subprocess
import time

import psutil
from runtime_api import RuntimeApi, convert_event
from support import ROOT, Printed, running

from pagekiln import load_data, load_template

PODMAN = ["podman", "--runtime", "runc", "--cgroup-manager", "cgroupfs"]
AS_IN_LAMBDA = "--read-only --read-only-tmpfs=false --tmpfs /tmp:rw,exec,mode=1777 --ipc=none --network=host --cap-drop=all --ulimit nofile=1024:1024 --ulimit nproc=1024:1024"


def test_500_documents_as_a_stranger_on_a_read_only_root(rendered):
    folder, name = ROOT / "examples/invoice", f"pagekiln-{secrets.token_hex(4)}"
    template = load_template(folder / "invoice.html.j2")
    html = rendered("jinja2", template.source, load_data(folder / "data.json"))

    def inside(command):
        return subprocess.check_output([*PODMAN, "exec", name, "sh", "-c", command], text=True).split()

    with RuntimeApi() as api:
        start = ["run", "--rm", "--detach", "--name", name, "--env", f"AWS_LAMBDA_RUNTIME_API={api.address}"]
        subprocess.run([*PODMAN, *start, *AS_IN_LAMBDA.split(), "localhost/pagekiln-convert"], check=True)
        try:
            began, memory, disk = time.monotonic(), [], []
            for n in range(500):
                # Every fifth has a script, and every fiftieth needs other fonts and finishing.
                extra = (
                    f"<p>No. {n}"
                    + "<script>document.write(' scripted')</script>" * (n % 5 == 4)
                    + " 請求書 🧾" * (n % 50 == 49)
                )
                answer = api.invoke(
                    convert_event(template, html + extra, pdfa="2b" if n % 50 == 49 else "none")
                )
                text = Printed(base64.b64decode(answer["reply"]["content"])).text
                assert "€7,100.18" in text
                assert f"No. {n}{' scripted' * (n % 5 == 4)}" in text
                if n == 0:
                    print(f"first PDF after {time.monotonic() - began:.1f} s")
                if n % 25 == 24:
                    (runtime,) = running(psutil.process_iter(), "/opt/venv/bin/python -m awslambdaric")
                    memory.append(
                        sum(each.memory_info().rss for each in [runtime, *runtime.children(True)]) >> 20
                    )
                    disk.append(int(inside("du -sk /tmp")[0]))
            assert inside(
                "id -u; test -e /dev/shm/. && touch /dev/shm/x 2>/dev/null && echo shm; touch /var/task/x 2>/dev/null || echo no"
            ) == ["65534", "no"]
        finally:
            subprocess.run([*PODMAN, "rm", "--force", "--time", "0", name], check=True)
            api.events.put(b"{}")
            api.shutdown()
    print(f"memory in MB {memory}, /tmp in KB {disk}")
    assert statistics.median(memory[-7:]) < 1.25 * statistics.median(memory[2:9])
    assert max(disk[-7:]) < max(disk[:7]) + 5000
