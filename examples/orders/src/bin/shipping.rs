fn main() -> std::process::ExitCode {
    bailiwick::cli::App::new("shipping", |_| Ok(orders::shipping::context())).port(7712).run()
}
