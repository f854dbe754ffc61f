import 'uplot/dist/uPlot.min.css';
import { drawChart } from '../admin/chart.js';
import { enableWhatIf } from '../admin/what-if.js';

const plots = Array.from(document.querySelectorAll<HTMLElement>('[data-chart]'), drawChart);

const whatIf = document.getElementById('what-if');
if (whatIf) enableWhatIf(whatIf, plots);

// The rates route answers once every template has been tried. A reader who has begun to use the page keeps it.
const rates = document.getElementById('waiting')?.dataset.rates;
if (rates) {
  fetch(rates).then(({ ok }) => ok && scrollY === 0 && document.activeElement === document.body && location.reload());
}

// Without the `origin` option, the server knows only the path of a link.
for (const link of document.querySelectorAll('[data-link]'))
  link.textContent = new URL(link.textContent, location.href).href;
