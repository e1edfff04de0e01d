use bailiwick::cli::App;
use bailiwick::http::Client;

fn main() -> std::process::ExitCode {
    let app = App::new("storefront", |config| {
        let token = config.get::<String>("command_token")?;
        let client = |setting, port| {
            let url = config.get(setting)?.unwrap_or(format!("http://127.0.0.1:{port}"));
            Client::new(&url, token.as_deref())
        };
        Ok(orders::storefront::context(
            &client("orders_url", 7711)?,
            &client("shipping_url", 7712)?,
        )?)
    });
    app.port(7713).run()
}
