//! The `troupe` program.

fn main() -> std::process::ExitCode {
    troupe::main()
}
