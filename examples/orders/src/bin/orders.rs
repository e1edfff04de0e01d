use bailiwick::cli::App;
use orders::orders::{context, reporting};

fn main() -> std::process::ExitCode {
    let app = App::new("orders", |config| {
        Ok(match config.get::<String>("reporting_url")? {
            Some(url) => context().sql_view(reporting::sales(&url)),
            None => context(),
        })
    });
    app.port(7711).run()
}
