const euros = new Intl.NumberFormat('de-DE', { style: 'currency', currency: 'EUR' });
exports.slow = () => [1, 2.5].map((n) => n.toLocaleString('de-DE', { style: 'currency', currency: 'EUR' })); // culprit
exports.fixed = () => [1, 2.5].map((n) => euros.format(n));
