fn main() -> std::process::ExitCode {
    bank::context().run()
}
