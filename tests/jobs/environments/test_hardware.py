from jobs.environments.facts import Gpu
from jobs.environments.hardware import describe_hardware
from projects.process import Finished


def test_gpus_are_read_from_nvidia_smi(monkeypatch):
    listing = Finished(0, b"NVIDIA A100, 40960, 535.54\nNVIDIA GB10, [N/A], 580.1\n")
    monkeypatch.setattr("projects.process.run", lambda *args, **options: listing)
    assert describe_hardware().gpus == [
        Gpu(name="NVIDIA A100", memory_mb=40960, driver="535.54"),
        Gpu(name="NVIDIA GB10", driver="580.1"),
    ]


def test_a_machine_without_nvidia_smi_has_no_gpu(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    hardware = describe_hardware()
    assert hardware.gpus == []
    assert hardware.memory_mb > 0
