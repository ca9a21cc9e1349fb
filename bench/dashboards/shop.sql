-- A shop's order lines: a star schema with no partitions, local times and a BRIN index. These
-- queries check that gains carry over to other shapes of SQL. Each ends in a distinct count.

-- quarters_by_year
SELECT extract(year FROM ordered_at), extract(quarter FROM ordered_at), sum(quantity),
       approx_count_distinct(customer_id)
FROM shop_lines GROUP BY 1, 2 ORDER BY 1, 2;

-- two_dimensions
SELECT s.region, p.category, sum(l.quantity * l.price), approx_count_distinct(l.customer_id)
FROM shop_lines l JOIN shop_stores s ON s.id = l.store_id JOIN shop_products p ON p.id = l.product_id
GROUP BY 1, 2 ORDER BY 1, 2;

-- basket_size
SELECT channel, sum(quantity)::float8 / approx_count_distinct(order_id),
       approx_count_distinct(order_id)
FROM shop_lines WHERE status NOT IN ('cancelled', 'returned') GROUP BY 1 ORDER BY 1;

-- price_bands
SELECT CASE WHEN price < 10 THEN 'low' WHEN price < 100 THEN 'middle' ELSE 'high' END,
       min(ordered_at), max(ordered_at), approx_count_distinct(customer_id)
FROM shop_lines GROUP BY 1 ORDER BY 1;

-- weekday_heat_map
SELECT extract(isodow FROM ordered_at), extract(hour FROM ordered_at),
       approx_count_distinct(order_id)
FROM shop_lines WHERE ordered_at >= '2025-07-01' GROUP BY 1, 2 ORDER BY 1, 2;

-- popular_products
SELECT product_id, approx_count_distinct(customer_id) FROM shop_lines
GROUP BY 1 HAVING count(*) > 100 AND approx_count_distinct(customer_id) > 10 ORDER BY 1;

-- cube_of_flags
SELECT channel, is_gift, status, approx_count_distinct(customer_id) FROM shop_lines
GROUP BY CUBE (channel, is_gift, status) ORDER BY 1, 2, 3;

-- month_on_month
SELECT month, buyers - lag(buyers) OVER (ORDER BY month), buyers
FROM (SELECT date_trunc('month', ordered_at) AS month, approx_count_distinct(email) AS buyers
      FROM shop_lines GROUP BY 1) months
ORDER BY 1;

-- mail_domains
SELECT split_part(email, '@', 2), approx_count_distinct(lower(email)) FROM shop_lines
WHERE ordered_at >= '2025-10-01' GROUP BY 1 ORDER BY 1;

-- range_of_each_store
SELECT s.name, bool_or(l.is_gift), approx_count_distinct((l.product_id, l.channel))
FROM shop_stores s LEFT JOIN shop_lines l ON l.store_id = s.id AND l.discount > 0.2
GROUP BY 1 ORDER BY 1;

-- without_retired_products
SELECT ordered_at::date, approx_count_distinct(customer_id) FROM shop_lines l
WHERE NOT EXISTS (SELECT 1 FROM shop_products p WHERE p.id = l.product_id AND p.is_retired)
  AND ordered_at BETWEEN '2025-01-01' AND '2025-12-31'
GROUP BY 1 ORDER BY 1;

-- this_year_and_last
SELECT 'this', count(*) FILTER (WHERE status = 'returned'), approx_count_distinct(customer_id)
FROM shop_lines WHERE ordered_at >= '2025-01-01'
UNION ALL
SELECT 'last', count(*) FILTER (WHERE status = 'returned'), approx_count_distinct(customer_id)
FROM shop_lines WHERE ordered_at < '2025-01-01';
