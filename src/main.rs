fn main() -> std::process::ExitCode {
    golf::run(std::env::args_os())
}
