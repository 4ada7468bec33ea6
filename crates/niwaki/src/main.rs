//! The `niwaki` command.

fn main() -> std::process::ExitCode {
    niwaki::cli::main(std::env::args_os()).into()
}
