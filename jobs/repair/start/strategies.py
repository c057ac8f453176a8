"""The repairs to how it is started, in the order in which they are tried."""

from jobs.repair.situation import Strategy
from jobs.repair.start import commands, devices, directory, extensions, inputs, outputs, steps, variables

STRATEGIES: list[Strategy] = [
    extensions.build_extension,
    extensions.make_library,
    directory.change_directory,
    directory.extend_import_path,
    directory.start_as_module,
    outputs.create_output_folder,
    inputs.link_input,
    inputs.link_module,
    inputs.unpack_archive,
    variables.set_known_variables,
    variables.launch_one_process,
    variables.set_demanded_variable,
    variables.use_python_protobuf,
    devices.choose_cpu_by_flag,
    commands.mend_refused_flag,
    commands.mend_shell_scripts,
    steps.run_earlier_step,
    steps.skip_needless_step,
]
FORESIGHTS: list[Strategy] = [
    extensions.build_imported_extension,
    inputs.foresee_archives,
    outputs.foresee_output_folders,
    devices.foresee_cpu_flag,
]
