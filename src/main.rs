//! The `ennead` command.

fn main() -> std::process::ExitCode {
    // Outside a desktop session, Mesa's layer for choosing a GPU prints a false "error:" line as it
    // looks for Wayland. It is turned off there, unless the user has asked it for a GPU.
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(target_os = "linux")
        && !["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"].into_iter().any(is_set)
    {
        // SAFETY: no other thread exists yet to read the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    ennead::cli::main()
}
