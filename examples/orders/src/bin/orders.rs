fn main() -> std::process::ExitCode {
    bailiwick::cli::App::new("orders", |_| Ok(orders::orders::context())).port(7711).run()
}
