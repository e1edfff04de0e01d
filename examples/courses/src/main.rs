use bailiwick::cli::App;

fn main() -> std::process::ExitCode {
    App::new("courses", |_| Ok(courses::context())).user_routes(courses::routes::routes()).run()
}
