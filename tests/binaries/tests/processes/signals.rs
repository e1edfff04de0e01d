use crate::customers::Customers;
use crate::server::{Server, bank, folder, output_of, rounds};

#[tokio::test]
async fn kill_9_under_load_loses_nothing_and_doubles_nothing() {
    let (data, mut dice) = (folder(), fastrand::Rng::with_seed(9));
    let mut customers = Customers::open_accounts(&Server::start(data.path())).await;
    for round in 1..=rounds(8) {
        // A clean stop now and then puts indexes and views on disk for later kills to build on.
        if round % 5 == 0 {
            let server = Server::start(data.path());
            customers.work_until(&server, 100, || server.signal("TERM")).await;
            server.wait();
        }
        let server = Server::start(data.path());
        customers.work_until(&server, dice.u64(1..1500), || server.signal("KILL")).await;
    }
    customers.audit(data.path()).await;
}

#[tokio::test]
async fn a_polite_signal_under_load_answers_or_refuses_each_command_and_exits_with_0() {
    for signal in ["TERM", "INT"] {
        let data = folder();
        let server = Server::start(data.path());
        let mut customers = Customers::open_accounts(&server).await;
        customers.work_until(&server, 500, || server.signal(signal)).await;
        assert!(server.wait().success());

        let server = Server::start(data.path());
        let events = output_of(&mut server.ask(["export"]));
        let sent = events.matches("TransferSent").count() + events.matches("MovedOut").count();
        assert_eq!(sent, customers.acknowledged(), "a committed command went unanswered");
        drop(server);
        output_of(bank(["verify", "--data"]).arg(data.path()));
    }
}
