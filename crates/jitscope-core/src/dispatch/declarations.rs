//! What a VM has said about itself, kept for listeners that join late.

use std::sync::Arc;

use crate::event::{Author, CauseSign, Engine, Event, KnownCause, ScriptAuthor, ThreadName};

/// An event that holds until it is said again, free of its borrow.
#[derive(Clone)]
pub(super) struct Declaration {
    pub topic: Topic,
    send: Arc<Sender>,
}

type Sender = dyn Fn(&mut dyn FnMut(&Event<'_>)) + Send + Sync;

/// What a declaration is about. A later one with the same topic replaces it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic {
    Engine,
    Kinds,
    Author(String),
    CauseInCode(String),
    CauseWithReason(String),
    Collection,
    Thread(Option<u32>),
}

impl Declaration {
    pub fn of(event: &Event<'_>) -> Option<Self> {
        Some(match *event {
            Event::Engine(Engine { name, version }) => {
                let [name, version] = [name, version].map(String::from);
                Self::new(Topic::Engine, move |sink| sink(&Engine::new(&name, &version).into()))
            }
            Event::KindsDeclared(kinds) => Self::new(Topic::Kinds, move |sink| sink(&kinds.into())),
            Event::ThreadNamed(named) => {
                let (name, thread) = (String::from(named.name), named.thread);
                Self::new(Topic::Thread(thread), move |sink| {
                    sink(&ThreadName { name: &name, thread }.into())
                })
            }
            Event::AuthorDeclared(scripts) => Self::of_author(scripts),
            Event::CauseDeclared(cause) => Self::of_cause(cause),
            _ => return None,
        })
    }

    pub fn send(&self, sink: &mut dyn FnMut(&Event<'_>)) {
        (self.send)(sink);
    }

    fn new(
        topic: Topic,
        send: impl Fn(&mut dyn FnMut(&Event<'_>)) + Send + Sync + 'static,
    ) -> Self {
        Self { topic, send: Arc::new(send) }
    }

    fn of_author(ScriptAuthor { prefix, author }: ScriptAuthor<'_>) -> Self {
        let prefix = String::from(prefix);
        let author = match author {
            Author::User => Ok(Author::User),
            Author::Runtime => Ok(Author::Runtime),
            Author::Package(name) => Err(String::from(name)),
        };
        Self::new(Topic::Author(prefix.clone()), move |sink| {
            let author = author.as_ref().map_or_else(|name| Author::Package(name), |it| *it);
            sink(&ScriptAuthor { prefix: &prefix, author }.into());
        })
    }

    fn of_cause(KnownCause { sign, name, title, why, fix }: KnownCause<'_>) -> Self {
        let topic = match sign {
            CauseSign::Code(prefix) => Topic::CauseInCode(prefix.into()),
            CauseSign::Reason(prefix) => Topic::CauseWithReason(prefix.into()),
            CauseSign::Collection => Topic::Collection,
        };
        let texts = [name, title, why, fix].map(String::from);
        Self::new(topic.clone(), move |sink| {
            let sign = match &topic {
                Topic::CauseInCode(prefix) => CauseSign::Code(prefix),
                Topic::CauseWithReason(prefix) => CauseSign::Reason(prefix),
                _ => CauseSign::Collection,
            };
            let [name, title, why, fix] = &texts;
            sink(&KnownCause { sign, name, title, why, fix }.into());
        })
    }
}
