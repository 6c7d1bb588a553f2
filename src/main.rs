//! The `ennead` command.

fn main() -> std::process::ExitCode {
    ennead::cli::main()
}
