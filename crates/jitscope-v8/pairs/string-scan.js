const rows = Array.from({ length: 1000 }, (_, n) => `${n},name,street,city,country,phone,mail,${n}`);
exports.slow = () => rows.map((row) => row.split(',')[0]); // culprit
exports.fixed = () => rows.map((row) => row.slice(0, row.indexOf(',')));
