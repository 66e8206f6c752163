//! ```text
//! map-create,time,map
//! map,type,time,from,to,pc,line,column,reason,name
//! map-move,time,from,to
//! ```

use jitscope::event::{CodeAddr, ShapeChange, ShapeChangeKind, ShapeCreate, ShapeId, ShapeMove};

use crate::fields::Fields;
use crate::parser::Parser;

pub(super) fn create(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let time = fields.time()?;
    parser.emit(ShapeCreate::new(ShapeId(fields.address()?)).time(time))
}

pub(super) fn change(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let kind = parser.dialect.text(&mut fields)?;
    let change = ShapeChange::new(ShapeChangeKind::from_spelling(&kind))
        .time(fields.time()?)
        .from(fields.nullable(ShapeId)?)
        .to(fields.nullable(ShapeId)?)
        .pc(fields.nullable(CodeAddr)?)
        .line(fields.ordinal()?)
        .column(fields.ordinal()?);
    let reason = parser.dialect.text(&mut fields)?;
    let name = parser.dialect.text_or_empty(&mut fields);
    parser.emit(change.reason(&reason).name(&name))
}

pub(super) fn moved(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let time = fields.time()?;
    parser.emit(ShapeMove::new(ShapeId(fields.address()?), ShapeId(fields.address()?)).time(time))
}
